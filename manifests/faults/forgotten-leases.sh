inject() { wrap host-local forget; }

# One call at a time, so that each ADD finds the last one's lease gone and is given the same address. Older leases
# stay, or the cluster's own pods would lose their addresses for good.
forget() {
  exec 9>"$home/lock"
  flock 9
  if [ "$CNI_COMMAND" = ADD ] && read_cni_call; then
    echo "$CNI_CONTAINERID" >>"$home/forgotten"
    grep -lrsFf "$home/forgotten" "$leases" | xargs rm -f "$leases"/last_reserved_ip.*
  fi
  [ "$CNI_COMMAND" = DEL ] && is_first "$CNI_CONTAINERID" || exec "$real"
  echo '{"code":999,"msg":"no lease is known for this container"}'
  exit 1
}
