# cri-proxy check|restore SOCKET. A runtime that has started since the proxy did has made a new socket, which stays.
[ ! "$2" -ef "$2.podlife-proxy" ] || case $1 in
  check) echo 'in place' ;;
  restore) mv -f "$2.podlife-runtime" "$2" || exit ;;
esac
[ "$1" = check ] || rm -f "$2".podlife-*
