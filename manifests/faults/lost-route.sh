inject() {
  wrap host-local omit_routes
  on_unit "$runtime_unit" ExecStartPost drop_routes
}

# A pod asks for a second sandbox when its node has rebooted.
omit_routes() {
  [ "$CNI_COMMAND" = ADD ] && read_cni_call && ! is_first "$pod" || exec "$real"
  allocate_without_routes
}

drop_routes() {
  local each
  for each in /run/containerd/*.task/k8s.io/*; do
    read_container "$each" && [ ! "/proc/$pid/ns/net" -ef /proc/1/ns/net ] &&
      nsenter --target "$pid" --net ip route del default
  done
}
