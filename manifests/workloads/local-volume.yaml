# Unlike a hostPath volume, a local one is really mounted by the kubelet.
apiVersion: v1
kind: PersistentVolume
metadata: { name: $name }
spec:
  accessModes: [ReadWriteOnce]
  capacity: { storage: 1Gi }
  persistentVolumeReclaimPolicy: Retain
  storageClassName: ''
  claimRef: { name: $name, namespace: $namespace }
  local: { path: $path }
  nodeAffinity:
    required:
      nodeSelectorTerms:
        - matchExpressions: [{ key: kubernetes.io/hostname, operator: In, values: [$hostname] }]
