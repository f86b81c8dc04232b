inject() { wrap runc refuse_after_term; }

refuse_after_term() {
  if read_runc_call "$@"; then
    [[ $verb == kill && $signal == 15 ]] && is_first "$id"
    [[ $verb == exec ]] && was_seen "$id" && exit 1
  fi
  exec "$real" "$@"
}
