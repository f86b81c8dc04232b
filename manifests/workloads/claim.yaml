apiVersion: v1
kind: PersistentVolumeClaim
metadata: { name: $name, namespace: $namespace }
spec:
  accessModes: [ReadWriteOnce]
  storageClassName: $storageClass
  volumeName: $volume
  resources:
    requests: { storage: 1Gi }
