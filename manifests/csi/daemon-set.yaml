# Like any CSI node plugin it is privileged, and its mounts under the kubelet's folders reach the node.
apiVersion: apps/v1
kind: DaemonSet
metadata: { name: $name, namespace: $namespace, labels: $labels }
spec:
  selector: { matchLabels: $labels }
  template:
    metadata: { labels: $labels }
    spec:
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
              - matchFields: [{ key: metadata.name, operator: In, values: [$node] }]
      tolerations: [{ operator: Exists }]
      hostNetwork: true
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: $graceSeconds
      imagePullSecrets: $pullSecrets
      containers:
        - name: driver
          image: $image
          imagePullPolicy: IfNotPresent
          command: [node, /code/driver.cjs]
          env:
            - { name: NAME, value: $driver }
            - { name: NODE, value: $node }
            - { name: PREFIX, value: $prefix }
            - { name: SOCKET, value: $socket }
            - { name: CODE, value: /code }
            - { name: FOLDER, value: /volumes }
            - { name: LOG, value: /witness/log }
          securityContext: { privileged: true, runAsUser: 0 }
          volumeMounts:
            - { name: code, mountPath: /code, readOnly: true }
            - { name: witness, mountPath: /witness }
            - { name: volumes, mountPath: /volumes, mountPropagation: HostToContainer }
            - { name: registry, mountPath: $registry }
            - { name: staging, mountPath: $staging, mountPropagation: Bidirectional }
            - { name: pods, mountPath: $pods, mountPropagation: Bidirectional }
      volumes:
        - { name: code, hostPath: { path: $code, type: Directory } }
        - { name: witness, hostPath: { path: $logFolder, type: Directory } }
        - { name: volumes, hostPath: { path: $folder, type: Directory } }
        - { name: registry, hostPath: { path: $registry, type: Directory } }
        - { name: staging, hostPath: { path: $staging, type: Directory } }
        - { name: pods, hostPath: { path: $pods, type: Directory } }
