# The pod driver's way onto a node. It needs neither the scheduler nor the network plugin, which may be what is broken.
apiVersion: v1
kind: Pod
metadata:
  name: $node
  namespace: $namespace
  labels: $labels
spec:
  nodeName: $node
  hostPID: true
  hostNetwork: true
  automountServiceAccountToken: false
  enableServiceLinks: false
  terminationGracePeriodSeconds: 1
  imagePullSecrets: $pullSecrets
  tolerations:
    - operator: Exists
  containers:
    - name: shell
      image: $image
      imagePullPolicy: IfNotPresent
      command: [sleep, '2147483647']
      securityContext:
        privileged: true
        runAsUser: 0
