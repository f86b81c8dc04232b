inject() { wrap runc unstage_at_exit; }

unstage_at_exit() {
  read_runc_call "$@" && [ "$verb" = delete ] && for volume in $(csi_volumes); do
    read_csi_volume "$volume" && call_csi NodeUnstageVolume "$staged_at"
  done
  exec "$real" "$@"
}
