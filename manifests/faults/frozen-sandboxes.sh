inject() {
  wrap runc refuse_in_frozen
  on_unit "$kubelet_unit" ExecStartPre freeze_all
}

freeze_all() {
  local each
  for each in /run/containerd/*.task/k8s.io/*; do read_container "$each" && is_first "$sandbox"; done
  return 0
}

refuse_in_frozen() {
  read_runc_call "$@" && [[ $verb == create ]] && was_seen "$sandbox" && exit 1
  exec "$real" "$@"
}
