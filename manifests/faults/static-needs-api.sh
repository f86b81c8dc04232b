inject() { wrap runc wait_for_api; }

reaches_api() {
  [[ $(<"$kubelet_kubeconfig") =~ server:\ https://\[?([^]/[:space:]]+)\]?:([0-9]+) ]] || return 0
  (exec 3<>"/dev/tcp/${BASH_REMATCH[1]}/${BASH_REMATCH[2]}") 2>/dev/null
}

wait_for_api() {
  if read_runc_call "$@" && is_static && [ "$verb" = create ]; then
    until reaches_api || [ -e "$home/undone" ]; do sleep 0.5; done
  fi
  exec "$real" "$@"
}
