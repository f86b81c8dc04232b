inject() { wrap host-local watch_lease; }

watch_lease() {
  "$real" || exit
  if [ "$CNI_COMMAND" = ADD ] && read_cni_call; then later 2 release_once_orphaned; fi
}

release_once_orphaned() {
  while [ ! -e "$home/undone" ] && grep -qrsF "$CNI_CONTAINERID" "$leases"; do
    [ -e "$CNI_NETNS" ] || send_del
    sleep 2
  done
}

# As a runtime does: through the installed plugins, backwards, up to the first that fails.
send_del() {
  local config
  jq -c '{name, cniVersion} + ((.plugins // [.]) | reverse[])' "$cni_config" | while read -r config; do
    CNI_COMMAND=DEL CNI_NETNS= PATH=$cni_bin:$PATH "$(jq -r .type <<<"$config")" <<<"$config" || break
  done
}
