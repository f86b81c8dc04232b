# Serves two ports. A confined pod may reach the first, and that it cannot reach the second proves its confinement.
apiVersion: v1
kind: Pod
metadata: { name: $name, labels: $labels }
spec:
  terminationGracePeriodSeconds: 1
  automountServiceAccountToken: false
  enableServiceLinks: false
  containers:
    - name: main
      image: $image
      imagePullPolicy: IfNotPresent
      command:
        - sh
        - -c
        - trap exit TERM; grep ^nameserver /etc/resolv.conf; echo >/tmp/index.html; httpd -p 8081 -h /tmp && httpd -f -p 8080 -h /tmp & wait
      resources:
        requests: { cpu: 20m, memory: 8Mi }
      securityContext: $securityContext
