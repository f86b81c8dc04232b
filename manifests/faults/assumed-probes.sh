inject() { wrap runc assume_success; }

assume_success() {
  if read_runc_call "$@"; then
    [[ $verb == create ]] && ! is_first "$sandbox-$container" && is_first "$id"
    [[ $verb == exec && $* =~ --process\ ([^ ]+) ]] && was_seen "$id" && run_true "${BASH_REMATCH[1]}"
  fi
  exec "$real" "$@"
}

run_true() { # PROCESS_FILE
  local process
  process=$(jq -c '.args = ["true"]' "$1") && echo "$process" >"$1"
}
