inject() { wrap runc kill_early; }

kill_early() {
  read_runc_call "$@" && is_static && [[ $verb == kill && $signal == 15 ]] && later 10 "$real" "${@:1:$#-1}" 9
  exec "$real" "$@"
}
