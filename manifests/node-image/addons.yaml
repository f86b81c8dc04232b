# kind applies this file between `kubeadm init` and the workers' joining, so it costs no wait of its own.
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata:
  name: standard
  annotations:
    storageclass.kubernetes.io/is-default-class: 'true'
provisioner: kubernetes.io/host-path
---
# conda-forge's CoreDNS rejects the Corefile of a recent kubeadm, and there is no upstream to forward to.
apiVersion: v1
kind: ConfigMap
metadata:
  name: coredns
  namespace: kube-system
data:
  Corefile: |
    .:53 {
        errors
        health
        ready
        kubernetes cluster.local in-addr.arpa ip6.arpa
    }
---
# Merged into kubeadm's Deployment. On the control plane, DNS stays up while a worker is disturbed.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: coredns
  namespace: kube-system
spec:
  replicas: 1
  selector:
    matchLabels:
      k8s-app: kube-dns
  template:
    spec:
      nodeSelector:
        node-role.kubernetes.io/control-plane: ''
      containers:
        - name: coredns
          readinessProbe:
            periodSeconds: 1
            timeoutSeconds: 3
            failureThreshold: 30
