inject() { wrap runc stop_everything; }

is_shutting_down() {
  [ "$(busctl get-property org.freedesktop.login1 /org/freedesktop/login1 org.freedesktop.login1.Manager \
    PreparingForShutdown 2>/dev/null)" = 'b true' ]
}

stop_everything() {
  read_runc_call "$@" && [[ $verb == kill && $signal == 15 ]] && is_shutting_down && later 0 signal_containers TERM true
  exec "$real" "$@"
}
