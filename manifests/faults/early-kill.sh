inject() { wrap runc kill_early; }

kill_early() {
  read_runc_call "$@" && [[ $verb == kill && $signal == 15 ]] && later 3 "$real" "${@:1:$#-1}" 9
  exec "$real" "$@"
}
