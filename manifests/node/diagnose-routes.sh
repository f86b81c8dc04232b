# Prints "pod UID", then that pod's IPv4 and IPv6 routes, for each pod here with a network of its own. Any process of
# the pod will do, its sandbox too. It changes nothing.
declare -A seen
timeout 2 grep -soHE -m 1 'pod[0-9a-f_-]{32,36}' /proc/[0-9]*/cgroup | while IFS=: read -r file cgroup; do
  process=${file%/cgroup} uid=${cgroup#pod}
  [[ ${seen[$uid]} || $process/ns/net -ef /proc/self/ns/net ]] && continue
  # A process that ends meanwhile must not pass for one without routes.
  routes=$(cat "$process/net/route" "$process/net/ipv6_route" 2>/dev/null)
  [[ $routes && -e $process/ns/net ]] || continue
  seen[$uid]=1
  printf 'pod %s\n%s\n' "${uid//_/-}" "$routes"
done
exit 0
