# Laid over base.yaml when there is no --kind-config.
kind: Cluster
apiVersion: kind.x-k8s.io/v1alpha4
kubeadmConfigPatches:
  # With one control plane an election only adds a wait for the lease, and a crash, to every restart.
  # At its default rate limit the controller manager spends five seconds starting, and workers wait for it to join.
  # A claim whose first binding meets a conflict waits for the binder's next pass.
  # A silent node counts as lost after 45 s, between the defaults before and since 1.32. At 50 s a failover can just miss
  # a pass of the pod garbage collector, and wait 20 s for the next.
  # With so few clients, priority and fairness only costs CPU.
  - |
    kind: ClusterConfiguration
    apiServer:
      extraArgs:
        enable-priority-and-fairness: "false"
    controllerManager:
      extraArgs:
        leader-elect: "false"
        kube-api-qps: "200"
        kube-api-burst: "300"
        node-monitor-grace-period: 45s
        pvclaimbinder-sync-period: 3s
    scheduler:
      extraArgs:
        leader-elect: "false"
  # Graceful node shutdown takes effect on nodes that run logind. At the default volumeStatsAggPeriod, a full emptyDir
  # goes unnoticed for up to two minutes. syncFrequency stays: a quicker resync would hide the events that a kubelet misses.
  - |
    kind: KubeletConfiguration
    shutdownGracePeriod: 20s
    shutdownGracePeriodCriticalPods: 8s
    volumeStatsAggPeriod: 10s
