inject() { wrap umount refuse; }

refuse() {
  local target=${*: -1}
  [[ $target == "$kubelet_root"/pods/* ]] || exec "$real" "$@"
  # As in the incident, it looks before it unmounts, and gives up on a dead mount.
  stat "$target" >/dev/null && echo "umount: $target: target is busy." >&2
  exit 32
}
