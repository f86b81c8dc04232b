apiVersion: v1
kind: Pod
metadata: { name: $name, namespace: $namespace, labels: $labels }
spec:
  nodeName: $node
  # After a reboot the node has its own socket back, and keeps it.
  restartPolicy: Never
  tolerations: [{ operator: Exists }]
  priorityClassName: $priorityClassName
  hostNetwork: true
  automountServiceAccountToken: false
  enableServiceLinks: false
  imagePullSecrets: $pullSecrets
  containers:
    - name: proxy
      image: $image
      imagePullPolicy: IfNotPresent
      command: [node, /code/proxy.cjs]
      env:
        - { name: SOCKET, value: $socket }
        - { name: FAULTS, value: $faults }
        - { name: LOG, value: /witness/log }
      resources:
        # Each of the kubelet's calls waits for it.
        requests: { cpu: 100m, memory: 64Mi }
      securityContext: { privileged: true, runAsUser: 0 }
      volumeMounts:
        - { name: code, mountPath: /code, readOnly: true }
        - { name: witness, mountPath: /witness }
        # The runtime's folder has other containers' mounts, which must not stay busy here.
        - { name: runtime, mountPath: /runtime, mountPropagation: HostToContainer }
  volumes:
    - { name: code, hostPath: { path: $code, type: Directory } }
    - { name: witness, hostPath: { path: $logFolder, type: Directory } }
    - { name: runtime, hostPath: { path: $socketFolder, type: Directory } }
