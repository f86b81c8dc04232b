inject() { wrap runc unpublish_at_term; }

unpublish_at_term() {
  read_runc_call "$@" && [[ $verb == kill && $signal == 15 ]] && for volume in $(csi_volumes); do
    read_csi_volume "$volume" && call_csi NodeUnpublishVolume "$volume"
  done
  exec "$real" "$@"
}
