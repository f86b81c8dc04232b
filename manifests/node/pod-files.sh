# pod-files KUBELET_ROOT prints each pod directory and each mount under one, as: UID directory|mount PATH
for directory in "$1"/pods/*/; do
  directory=${directory%/}
  [ ! -d "$directory" ] || echo "${directory##*/} directory $directory"
done
awk -v pods="$1/pods/" 'index($5, pods) == 1 { split(substr($5, length(pods) + 1), part, "/"); print part[1], "mount", $5 }' /proc/self/mountinfo
