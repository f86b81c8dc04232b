inject() {
  wrap runc note_term
  on_unit "$kubelet_unit" ExecStartPost kill_draining
}

note_term() {
  read_runc_call "$@" && [[ $verb == kill && $signal == 15 ]] && is_first "$id"
  exec "$real" "$@"
}

is_draining() { was_seen "$id"; }

kill_draining() { signal_containers KILL is_draining; }
