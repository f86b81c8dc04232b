inject() { wrap runc forget_stage; }

# Without this file the kubelet takes a volume for unstaged.
forget_stage() {
  read_runc_call "$@" && [ "$verb" = create ] && for volume in $(csi_volumes); do
    read_csi_volume "$volume" && rm -f "${staged_at%/*}/vol_data.json"
  done
  exec "$real" "$@"
}
