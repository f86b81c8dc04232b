inject() { wrap host-local omit_routes_on_retry; }

# The runtime follows a failed ADD with a DEL. So a DEL with no ADD before it shows that the plugin was not ready.
omit_routes_on_retry() {
  read_cni_call || exec "$real"
  if [ "$CNI_COMMAND" = DEL ] && ! was_seen "$CNI_CONTAINERID"; then is_first "refused-$pod"; fi
  [ "$CNI_COMMAND" = ADD ] || exec "$real"
  is_first "$CNI_CONTAINERID"
  was_seen "refused-$pod" || exec "$real"
  allocate_without_routes
}
