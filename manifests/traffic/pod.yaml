# Meets the restricted Pod Security level.
apiVersion: v1
kind: Pod
metadata: { name: $name, labels: $labels }
spec:
  restartPolicy: Never
  terminationGracePeriodSeconds: 1
  automountServiceAccountToken: false
  enableServiceLinks: false
  securityContext:
    runAsNonRoot: true
    runAsUser: $user
    seccompProfile: { type: RuntimeDefault }
  containers:
    - name: main
      image: $image
      imagePullPolicy: IfNotPresent
      command: [node, --eval, $code, $targets]
      resources:
        requests: { cpu: 100m, memory: 64Mi }
      securityContext:
        allowPrivilegeEscalation: false
        capabilities: { drop: [ALL] }
