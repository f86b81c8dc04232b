inject() { wrap umount refuse; }

refuse() {
  local target=${*: -1}
  [[ $target == "$kubelet_root"/pods/* ]] || exec "$real" "$@"
  echo "$target" >>"$home/refused"
  # As in the incident, it looks before it unmounts, and gives up on a dead mount.
  stat "$target" >/dev/null && echo "umount: $target: target is busy." >&2
  exit 32
}

# By now the kubelet waits minutes between tries. A new one tries at once.
repair() {
  [ -e "$home/refused" ] || return 0
  sort -u "$home/refused" | xargs -r -d '\n' -n 1 umount --lazy 2>/dev/null || :
  systemctl restart "$kubelet_unit"
}
