# What the node image of the private engine needs.
kind: Cluster
apiVersion: kind.x-k8s.io/v1alpha4
networking:
  disableDefaultCNI: true
kubeadmConfigPatches:
  # kubeadm chooses etcd's flags by this tag. A node's reboot keeps the machine's page cache, so fsync buys nothing,
  # and nor do heartbeats with one member.
  - |
    kind: ClusterConfiguration
    etcd:
      local:
        imageTag: 3.5.16-0
        extraArgs:
          unsafe-no-fsync: "true"
          heartbeat-interval: "500"
          election-timeout: "2500"
