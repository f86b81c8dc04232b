inject() {
  wrap_allocator omit_routes
  on_unit "$runtime_unit" ExecStartPost drop_routes
}

# A pod asks for a second sandbox when its node has rebooted.
omit_routes() {
  [[ $CNI_COMMAND == ADD && $CNI_ARGS != *K8S_POD_NAMESPACE=kube-system* ]] || exec "$real"
  [[ $CNI_ARGS =~ K8S_POD_NAME=([^\;]*) ]] && ! is_first "${BASH_REMATCH[1]}" || exec "$real"
  set -o pipefail
  "$real" | jq 'del(.routes)'
}

drop_routes() {
  local each
  for each in /run/containerd/*.task/k8s.io/*; do
    read_container "$each" && [ ! "/proc/$pid/ns/net" -ef /proc/1/ns/net ] &&
      nsenter --target "$pid" --net ip route del default
  done
}
