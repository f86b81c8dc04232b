# pod-state KUBELET_ROOT LEASE_FOLDER prints what the node holds for pods, a line a thing. It changes nothing.
read -r uptime _ </proc/uptime
# The first process is younger than the kernel where the node is a container.
echo "up $((${uptime%.*} - $(sed 's/.*) //' /proc/1/stat | cut -d' ' -f20) / $(getconf CLK_TCK)))"
root=/sys/fs/cgroup file=memory.max
[ ! -d $root/memory ] || root=$root/memory file=memory.limit_in_bytes
find $root/ -path '*kubepods*' -name $file -exec grep -H '' {} + 2>/dev/null | sed "s|^|cgroup |; s|/$file:| |"
find "$1"/pods/*/containers -mindepth 2 -maxdepth 2 -printf 'termination-log %h\n' 2>/dev/null
[ -z "$2" ] || grep -H -m 1 '' "$2"/*[.:]*[.:]* 2>/dev/null | sed 's|^.*/\(.*\):\([^:]*\)$|lease \1 \2|'
for stat in $(grep -lE '^[0-9]+ \((containerd-shim|conmon)[^)]*\) [TtD]' /proc/[0-9]*/stat 2>/dev/null); do
  read -r pid _ state _ <"$stat" && echo "shim $pid $state $(grep -aoE '[0-9a-f]{64}' "/proc/$pid/cmdline" | head -n 1)"
done 2>/dev/null
exit 0
