# confine RULES new NETNS        gives a new sandbox the rules in the files RULES.4 and RULES.6
# confine RULES all|known UID... gives them to these pods' sandboxes, or to those of them that have had them before
# The rules are inside each pod's own network namespace. So they touch nobody else, and last exactly as long as the pod.
set -u
rules=$1 mode=$2
shift 2
PATH=$PATH:/usr/local/sbin:/usr/sbin:/sbin

load() { # TOOL FILE, in the namespace that is open as 3
  inside "$1-restore" -w --noflush <"$2" && { inside "$1" -w -C OUTPUT -j PODLIFE 2>/dev/null || inside "$1" -w -I OUTPUT -j PODLIFE; }
}
inside() { nsenter --net=/proc/self/fd/3 "$@"; }
confine() {
  # Never the node's own network.
  [ ! /proc/self/fd/3 -ef /proc/1/ns/net ] || return 0
  [ "$mode" != known ] || inside iptables -w -C OUTPUT -j PODLIFE 2>/dev/null || return 0
  load iptables "$rules.4" || return
  # A node with no IPv6 firewall will do, if the pod has no such address of global scope.
  load ip6tables "$rules.6" 2>/dev/null || ! inside grep -qsE '^(\S+ ){3}00 ' /proc/self/net/if_inet6
}

if [ "$mode" = new ]; then
  confine 3<"$1"
  exit
fi
declare -A seen
failed=0
for uid; do
  pattern="pod${uid//-/[-_]}"
  for file in $(grep -ls "$pattern" /proc/[0-9]*/cgroup); do
    # The namespace is opened first, so that it cannot be that of a later process with the same id.
    { exec 3<"${file%/*}/ns/net"; } 2>/dev/null && grep -qs "$pattern" "$file" || continue
    inode=$(stat -L -c %i /proc/self/fd/3)
    [ -n "${seen[$inode]:-}" ] || confine || failed=1
    seen[$inode]=1
  done
done
exit $failed
