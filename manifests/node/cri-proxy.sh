# cri-proxy check|restore|guard SOCKET PROGRAM, where PROGRAM is the proxy's file.
socket=$2 program=$3

is_in_place() { [ "$socket" -ef "$socket.podlife-proxy" ]; }

# Without its file a late proxy cannot start, and a running one ends. A runtime that has started since the proxy did has
# made a new socket, which stays.
restore() {
  rm -f "$program"
  if is_in_place; then mv -f "$socket.podlife-runtime" "$socket"; fi
  # The move also fails if the proxy, as it ended, got there first.
  if is_in_place; then exit 1; fi
  rm -f "$socket".podlife-*
}

case $1 in
  check) ! is_in_place || echo 'in place' ;;
  restore) restore ;;
  # A proxy that was killed cannot give the socket back, and would leave the node with no runtime.
  guard)
    while [ -e "$program" ]; do
      if is_in_place && ! grep -qF "/${socket##*/}.podlife-proxy" /proc/net/unix; then restore; fi
      sleep 1
    done
    ;;
esac
