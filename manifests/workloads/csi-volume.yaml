apiVersion: v1
kind: PersistentVolume
metadata: { name: $name }
spec:
  accessModes: [ReadWriteOnce]
  capacity: { storage: 1Gi }
  persistentVolumeReclaimPolicy: Retain
  storageClassName: ''
  claimRef: { name: $name, namespace: $namespace }
  csi: { driver: $driver, volumeHandle: $name }
  nodeAffinity:
    required:
      nodeSelectorTerms:
        - matchExpressions: [{ key: kubernetes.io/hostname, operator: In, values: [$hostname] }]
