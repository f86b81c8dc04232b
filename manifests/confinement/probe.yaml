apiVersion: v1
kind: Pod
metadata: { name: $name, namespace: $namespace }
spec:
  restartPolicy: Never
  terminationGracePeriodSeconds: 1
  automountServiceAccountToken: false
  enableServiceLinks: false
  initContainers: $initContainers
  containers: $containers
