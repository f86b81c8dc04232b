# traffic-targets prints each address to which the node redirects traffic, as: rule|flow ADDRESS. It changes nothing.
# A flow also has the line: dialled SERVICE_ADDRESS ADDRESS. What it cannot read, it prints as: unread WORDS.
ipv4=$(iptables-save -t nat 2>/dev/null)
ipv6=$(ip6tables-save -t nat 2>/dev/null)
# kube-proxy can leave a chain behind that nothing jumps to, and that one leads nowhere.
for rules in "$ipv4" "$ipv6"; do
  printf '%s\n' "$rules" | awk '
    function visit(chain, i, n, names) {
      if (seen[chain]++) return
      if (chain in targets) printf "%s", targets[chain]
      n = split(jumps[chain], names)
      for (i = 1; i <= n; i++) visit(names[i])
    }
    $1 == "-A" {
      for (i = 3; i < NF; i++)
        if ($i == "-j") jumps[$2] = jumps[$2] " " $(i + 1)
        else if ($i == "--to-destination") targets[$2] = targets[$2] "rule " $(i + 1) "\n"
    }
    END { visit("PREROUTING"); visit("OUTPUT") }' | sed -E 's/:[0-9]+$//; s/[][]//g'
done
printf '%s\n' "$ipv4" "$ipv6" | grep -q '^:KUBE-SVC-' ||
  echo 'unread The rules of Services, where a node had none in iptables.'
command -v conntrack >/dev/null || echo 'unread UDP flows, for want of conntrack on the nodes.'
# A TCP flow ends at its first reset, and an idle UDP flow by itself. One that is in use has just had its time renewed.
settings=/proc/sys/net/netfilter/nf_conntrack_udp_timeout
for family in ipv4 ipv6; do conntrack -L -f $family -p udp 2>/dev/null; done |
  awk -v plain="$(cat $settings)" -v stream="$(cat ${settings}_stream)" '{
    n = 0
    for (i = 4; i <= NF; i++) if ($i ~ /^(src|dst)=/) address[++n] = substr($i, 5)
    if (address[2] != address[3] && (/ASSURED/ ? stream : plain) - $3 <= 10) print "flow", address[3] "\ndialled", address[2], address[3]
  }'
exit 0
