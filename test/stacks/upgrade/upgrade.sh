#!/usr/bin/env bash
# upgrade.sh CLUSTER VERSION upgrades a kind cluster as kubeadm's manual says, from the programs in each node's /var/next.
set -euo pipefail
cluster=$1 version=$2

on() { "$ENGINE" exec "$cluster-$1" "${@:2}"; }
kubectl() { on control-plane kubectl --kubeconfig /etc/kubernetes/admin.conf "$@"; }

replace_kubelet() {
  kubectl drain "$cluster-$1" --ignore-daemonsets --delete-emptydir-data --timeout 180s
  on "$1" install /var/next/kubelet /usr/bin/kubelet
  on "$1" systemctl restart kubelet
  kubectl wait "node/$cluster-$1" "--for=jsonpath={.status.nodeInfo.kubeletVersion}=v$version" --timeout 90s
  kubectl wait "node/$cluster-$1" --for=condition=Ready --timeout 90s
  kubectl uncordon "$cluster-$1"
}

# The health check's Job runs /pause, which the private node image's pause image lacks.
on control-plane /var/next/kubeadm upgrade apply "v$version" --yes --ignore-preflight-errors SystemVerification,CreateJob
replace_kubelet control-plane
for node in worker worker2; do
  on $node /var/next/kubeadm upgrade node --ignore-preflight-errors SystemVerification
  replace_kubelet $node
done
