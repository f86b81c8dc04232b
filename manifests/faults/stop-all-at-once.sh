inject() { wrap runc stop_everything; }

is_in() { [ "$sandbox" = "$1" ]; }

# To the runtime a preStop hook is an exec.
stop_everything() {
  if read_runc_call "$@" && [[ $verb == exec || ($verb == kill && $signal == 15) ]]; then
    # A pod on the host's network has the node's interface.
    [ "/proc/$pid/ns/net" -ef /proc/1/ns/net ] || nsenter --target "$pid" --net ip link set eth0 down &>/dev/null
    later 0 signal_containers TERM is_in "$sandbox"
  fi
  exec "$real" "$@"
}
