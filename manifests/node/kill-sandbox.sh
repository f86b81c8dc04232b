# kill-sandbox SANDBOX... kills the process that holds each sandbox, and prints its id. Its cgroup is named for the sandbox.
for sandbox; do
  [[ $sandbox =~ ^[0-9a-f]{64}$ ]] || continue
  for file in $(grep -lsF "$sandbox" /proc/[0-9]*/cgroup); do
    pid=${file//[^0-9]/}
    [ "$pid" -gt 1 ] && grep -qsF "$sandbox" "$file" || continue
    ! kill -KILL "$pid" 2>/dev/null || echo "$pid"
  done
done
