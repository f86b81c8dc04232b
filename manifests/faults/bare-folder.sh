inject() { wrap runc start_on_bare_folder; }

# A reboot empties /run, so a container that is new there and not on disk last ran before one.
start_on_bare_folder() {
  if read_runc_call "$@" && [ "$verb" = create ] && mkdir "/run/ran-$pod-$container" 2>/dev/null && ! is_first "$pod-$container"; then
    for volume in $(csi_volumes); do
      read_csi_volume "$volume" && call_csi NodeUnpublishVolume "$volume"
      mkdir -p "$volume"
    done
  fi
  exec "$real" "$@"
}
