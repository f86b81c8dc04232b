inject() { wrap runc skip_second_run; }

# The runtime cannot tell an init container from another, so helpers/operations/faults/controllers.ts calls this.
note_init() { # POD CONTAINER...
  local name
  for name in "${@:2}"; do : >"$home/init-$1-$name"; done
}

skip_second_run() {
  if read_runc_call "$@" && [ "$verb" = create ] && ! is_first "$pod-$container" && [ -e "$home/init-$pod-$container" ]; then
    jq -c '.process.args = ["true"]' "$bundle/config.json" >"$bundle/config.new" &&
      mv "$bundle/config.new" "$bundle/config.json"
  fi
  exec "$real" "$@"
}
