# daemon NAME... prints the oldest such process: its id, its systemd unit, then its arguments, a line each.
for name; do
  pid=$(pgrep -xo "$name") || continue
  echo "$pid"
  grep -o '[^/]*\.service$' "/proc/$pid/cgroup" | head -n 1 | grep . || echo
  tr '\0' '\n' <"/proc/$pid/cmdline"
  exit
done
