inject() { wrap runc unmount_at_restart; }

is_csi_driver() { jq -e --arg registry "$kubelet_root/plugins_registry" 'any(.mounts[]; .source == $registry)' "$bundle/config.json" >/dev/null; }

unmount_at_restart() {
  if read_runc_call "$@" && [ "$verb" = create ] && is_csi_driver && ! is_first "$pod-$container"; then
    awk '$5 ~ /kubernetes\.io~csi\// { print $5 }' /proc/self/mountinfo | xargs -r umount --lazy
  fi
  exec "$real" "$@"
}
