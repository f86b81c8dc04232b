# network-state LEASE_FOLDER RULE_TABLE ELEMENT_TABLE prints what pods' networks hold on the node, a line a thing.
# The folder may be empty. The tables are nftables'.
if [ -n "$1" ]; then
  for file in "$1"/*[.:]*[.:]*; do
    owner=
    read -r owner 2>/dev/null <"$file"
    [ -z "$owner" ] || echo "lease ${file##*/} of ${owner%$'\r'}"
  done
fi
ip -o link show | sed -n 's/^\([0-9]*\): \([^:@]*\).* link-netns \([^ \\]*\).*/interface \1 \2 into \3/p'
{ ip -4 route show && ip -6 route show; } | sed -n 's/^\([^ ]*\) .*dev \([^ ]*\).*/route \1 dev \2/p'
for netns in /var/run/netns/*; do [ ! -e "$netns" ] || echo "netns ${netns##*/}"; done
{ iptables-save -t nat; ip6tables-save -t nat; nft list table ip "$2"; nft list table ip6 "$2"; } 2>/dev/null |
  sed '/KUBE-HP-/!{/KUBE-/d}; s/^\s*/rule /'
# CRI-O keeps elements of maps and a set. Each gets a line that stays the same as its neighbours come and go.
for family in ip ip6; do nft list table $family "$3"; done 2>/dev/null |
  tr ',{}' '\n' | sed -n 's/^\s*\(.* \. .* comment ".*\S\)\s*$/rule \1/p'
exit 0
