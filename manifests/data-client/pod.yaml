apiVersion: v1
kind: Pod
metadata: { name: $name, labels: $labels }
spec:
  restartPolicy: Never
  terminationGracePeriodSeconds: 1
  automountServiceAccountToken: false
  enableServiceLinks: false
  imagePullSecrets: $imagePullSecrets
  priorityClassName: $priorityClassName
  containers:
    - name: main
      image: $image
      imagePullPolicy: IfNotPresent
      command: [sh, -c, $script]
      env: $env
      envFrom: $envFrom
      securityContext: $securityContext
