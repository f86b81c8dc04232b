# kill-sandbox UID kills that pod's pause process, and prints its id. The systemd cgroup driver writes a UID with underscores.
for pid in $(pgrep -x pause); do
  if grep -qsE "pod${1//-/[-_]}" "/proc/$pid/cgroup" && kill -KILL "$pid"; then echo "$pid"; fi
done
