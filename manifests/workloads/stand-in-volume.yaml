# For a claim of a user's manifests, on a cluster whose own class would lose its data at a reboot.
apiVersion: v1
kind: PersistentVolume
metadata: { name: $name }
spec:
  accessModes: $accessModes
  capacity: { storage: $storage }
  persistentVolumeReclaimPolicy: Retain
  storageClassName: ''
  claimRef: { name: $claim, namespace: $namespace }
  local: { path: $path }
  nodeAffinity:
    required:
      nodeSelectorTerms:
        - matchExpressions: [{ key: kubernetes.io/hostname, operator: In, values: [$hostname] }]
