# signal-shim SIGNAL SANDBOX... signals containerd's shim of each sandbox, and prints its id.
for sandbox in "${@:2}"; do
  [[ $sandbox =~ ^[0-9a-f]{64}$ ]] || continue
  for pid in $(pgrep -f "^[^ ]*containerd-shim[^ ]* .*-id $sandbox"); do
    ! kill "-$1" "$pid" 2>/dev/null || echo "$pid"
  done
done
