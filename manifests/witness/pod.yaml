# Meets the restricted Pod Security level, bar the log folder that is added where there is node access.
apiVersion: v1
kind: Pod
metadata:
  name: $name
  namespace: $namespace
  labels: $labels
  annotations: $annotations
  finalizers: $finalizers
spec:
  terminationGracePeriodSeconds: $graceSeconds
  restartPolicy: $restartPolicy
  priorityClassName: $priorityClassName
  affinity: $affinity
  tolerations: $tolerations
  automountServiceAccountToken: $token
  enableServiceLinks: false
  securityContext:
    runAsNonRoot: true
    runAsUser: $user
    fsGroup: $fsGroup
    seLinuxOptions: $seLinuxOptions
    seccompProfile: { type: RuntimeDefault }
  dnsConfig:
    options:
      - { name: timeout, value: '1' }
      - { name: attempts, value: '2' }
  initContainers: $initContainers
  containers: $containers
  volumes: $volumes
