# It counts finished pods too, so it also stops a controller whose pods the kubelet keeps rejecting.
apiVersion: v1
kind: ResourceQuota
metadata: { name: podlife-pods, namespace: $namespace }
spec:
  hard: { count/pods: $pods }
