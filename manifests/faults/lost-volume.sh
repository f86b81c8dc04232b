inject() { wrap runc empty_volumes; }

# A local volume, or the folder that a host-path provisioner names after its claim.
persistent_volumes() { jq -r '.mounts[].source | select(test("~local-volume/|/pvc-[^/]*$"))' "$bundle/config.json"; }

# A reboot empties /run, so a volume that is new there and not on disk was last used before one.
empty_volumes() {
  local volume
  read_runc_call "$@" && [ "$verb" = create ] && persistent_volumes | while read -r volume; do
    mkdir "/run/used-${volume##*/}" 2>/dev/null && ! is_first "${volume##*/}" && find "$volume" -mindepth 1 -delete
  done
  exec "$real" "$@"
}
