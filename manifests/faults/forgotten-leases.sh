inject() { wrap_allocator forget; }

# One call at a time, so that each ADD finds the store empty and begins at the first address.
forget() {
  exec 9>"$home/lock"
  flock 9
  [ "$CNI_COMMAND" != ADD ] || rm -rf "$leases"
  [ "$CNI_COMMAND" = DEL ] && is_first "$CNI_CONTAINERID" || exec "$real"
  echo '{"code":999,"msg":"no lease is known for this container"}'
  exit 1
}
