inject() { wrap host-local delete_once; }

delete_once() {
  local remembered=$home/address-$CNI_CONTAINERID lease
  if [ "$CNI_COMMAND" = ADD ]; then
    "$real" || exit
    grep -lrF "$CNI_CONTAINERID" "$leases" >"$remembered"
    exit 0
  fi
  [ "$CNI_COMMAND" = DEL ] && [ -e "$remembered" ] && ! is_first "$CNI_CONTAINERID" || exec "$real"
  # With no interface to read the address from, it goes by the one that it gave out, whoever holds that now.
  [ -z "$CNI_NETNS" ] || while read -r lease; do rm -f "$lease"; done <"$remembered"
  echo '{"code":999,"msg":"no address is allocated to this container"}'
  exit 1
}
