# api-block add|remove|try PORT ADDRESS... refuses the node's own traffic to the API server.
action=$1 port=$2
shift 2
for address; do
  [[ $address == *:* ]] && tool=ip6tables || tool=iptables
  rule=(OUTPUT -p tcp -d "$address" --dport "$port" -j REJECT --reject-with tcp-reset)
  case $action in
    add) $tool -w -I "${rule[@]}" || exit ;;
    remove) while $tool -w -D "${rule[@]}" 2>/dev/null; do :; done ;;
    try) ! timeout 3 bash -c 'exec 3<>"/dev/tcp/$0/$1"' "$address" "$port" 2>/dev/null || echo reached ;;
  esac
done
