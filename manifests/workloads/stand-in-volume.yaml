# For a claim of a user's manifests, on podlife's own cluster or where no class can give it a new volume that lasts.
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
        - matchExpressions: [$nodes]
