# api-block add|remove|try HOST PORT. Refuses the node's own traffic to the API server.
if [ "$1" = try ]; then
  if timeout 3 bash -c 'exec 3<>"/dev/tcp/$0/$1"' "$2" "$3" 2>/dev/null; then echo reached; else echo refused; fi
  exit
fi
for address in $(getent ahosts "$2" | awk '{ print $1 }' | sort -u); do
  [[ $address == *:* ]] && tool=ip6tables || tool=iptables
  rule=(OUTPUT -p tcp -d "$address" --dport "$3" -j REJECT --reject-with tcp-reset)
  if [ "$1" = add ]; then
    $tool -w -I "${rule[@]}" || exit
  else
    while $tool -w -D "${rule[@]}" 2>/dev/null; do :; done
  fi
done
