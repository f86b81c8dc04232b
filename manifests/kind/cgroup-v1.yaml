# Under the rest from Kubernetes 1.35, whose kubelet does not start on cgroup v1 without it. On v2 it changes nothing.
kind: Cluster
apiVersion: kind.x-k8s.io/v1alpha4
kubeadmConfigPatches:
  - |
    kind: KubeletConfiguration
    failCgroupV1: false
