# udp-flow ADDRESS PORT FILE sends a datagram a second from one socket, until the file has gone or for ten minutes.
exec 3>"/dev/udp/$1/$2" || exit
while [ -e "$3" ] && [ $SECONDS -lt 600 ]; do
  echo podlife >&3
  sleep 1
done 2>/dev/null
