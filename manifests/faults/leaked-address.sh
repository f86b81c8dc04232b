inject() { wrap host-local never_release; }

never_release() {
  [ "$CNI_COMMAND" = DEL ] || exec "$real"
  echo "$CNI_CONTAINERID" >>"$home/kept"
}

repair() {
  [ ! -e "$home/kept" ] || grep -lrFf "$home/kept" "$leases" | xargs -r rm -f
}
