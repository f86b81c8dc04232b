# diagnose-mounts KUBELET_ROOT POD_UID prints a line for each mount of the pod, with tabs between: its path as mountinfo
# escapes it, its type, a process that keeps it busy, what its backend answers, its CSI driver, "apart" if that process
# has another mount namespace, and the UID of that process's pod. It changes nothing.
pods=$(readlink -f "$1")/pods
folder=$pods/$2/

# A process that waits on a hung mount may outlive even KILL, so only its output is waited for.
first_line() {
  local line
  read -r -t 1 line < <(exec timeout -s KILL 2 "$@" 2>&1 </dev/null)
  (($? > 128)) || echo "${line:-none}"
}

# Another mount namespace may have the kubelet's folder anywhere, so only the end of the path is compared. An unmount
# propagates to the copies that are shared or slaves, and fails if one is busy. A private copy holds nothing up.
holder() {
  local pattern=${2//[][*?\\]/?} link process
  while read -r -t 2 link; do
    [[ $link =~ ^/proc/([0-9]+)/ ]] || continue
    process=/proc/${BASH_REMATCH[1]}
    if [[ $process/ns/mnt -ef /proc/self/ns/mnt ]] || grep -sF -- "$1 " "$process/mountinfo" | grep -qE ' (shared|master):'; then
      echo "${process#/proc/}"
      return
    fi
  done < <(
    exec 2>/dev/null </dev/null
    timeout -s KILL 2 find /proc/[0-9]*/{cwd,root,exe,fd} -maxdepth 1 \( -lname "*$pattern" -o -lname "*$pattern/*" \)
    timeout -s KILL 1 grep -lF -- "$2/" /proc/[0-9]*/maps
  )
}

examine() {
  local path answer pid user driver apart pod
  path=$(printf %b "${1//\\/\\0}")
  # statfs always reaches the backend, where stat may be answered from a cache.
  answer=$(first_line stat --file-system --format=ok -- "$path")
  pid=$(holder "${1#"$pods"}" "${path#"$pods"}")
  if [[ $pid ]]; then
    user="$pid ($(tr -cd '[:print:]' <"/proc/$pid/comm"))"
    [[ /proc/$pid/ns/mnt -ef /proc/self/ns/mnt ]] || apart=apart
    pod=$(grep -soE -m 1 'pod[0-9a-f_-]{32,36}' "/proc/$pid/cgroup" | tail -n 1 | tr _ -)
  fi
  [[ $path =~ ^(.*/volumes/kubernetes\.io~csi/[^/]+)/mount$ ]] &&
    driver=$(grep -soE '"driverName": *"[A-Za-z0-9._-]+"' "${BASH_REMATCH[1]}/vol_data.json" | cut -d '"' -f 4)
  answer=${answer##*: }
  printf '%s\t%s\t%s\t%s\t%s\t%s\t%s\n' "$1" "$2" "$user" "${answer//$'\t'/ }" "$driver" "$apart" "${pod#pod}"
}

grep -F " $folder" /proc/self/mountinfo | {
  while read -r _ _ _ _ path rest; do
    [[ $path == "$folder"* ]] || continue
    type=${rest#* - }
    examine "$path" "${type%% *}" &
  done
  wait
}
