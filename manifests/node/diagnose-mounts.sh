# diagnose-mounts KUBELET_ROOT POD_UID prints a line for each mount of the pod, with tabs between: its path as mountinfo
# escapes it, its type, a process that keeps it busy, what its backend answers, its CSI driver, "apart" if that process
# has another mount namespace, and the UID of that process's pod. It changes nothing.
folder=$(readlink -f "$1")/pods/$2/

# A process that waits on a hung mount may outlive even KILL, so only its output is waited for.
first_line() {
  local line
  read -r -t 1 line < <(exec timeout -s KILL 2 "$@" 2>&1 </dev/null)
  (($? > 128)) || echo "${line:-none}"
}

unescape() { printf %b "${1//\\/\\0}"; }

# The processes of each mount namespace, with this one's first.
declare -A members
namespaces=()
while read -r namespace link; do
  [[ ${members[$namespace]} ]] || namespaces+=("$namespace")
  members[$namespace]+=" ${link%/ns/mnt}"
done < <(stat -L -c '%i %n' "/proc/$$/ns/mnt" /proc/[0-9]*/ns/mnt 2>/dev/null)

# Prints the folder that a mount covers, as a device and a path on it, which are the same in every mount namespace. It
# prints nothing if the mount around it is private, since no unmount from elsewhere reaches it then.
covered_by() { # PROCESS PARENT_ID PATH
  local device root path options
  read -r _ _ device root path options < <(grep -s "^$2 " "$1/mountinfo")
  [[ " ${options%% - *}" =~ \ (shared|master): ]] && echo "$device ${root%/}${3#"${path%/}"}"
}

user_of() { # PATH PROCESS...
  local path pattern process links=() maps=()
  path=$(unescape "$1")
  pattern=${path//[][*?\\]/?}
  for process in "${@:2}"; do links+=("$process"/{cwd,root,exe,fd}) maps+=("$process/maps"); done
  read -r -t 3 process < <(
    exec 2>/dev/null </dev/null
    timeout -s KILL 2 find "${links[@]}" -maxdepth 1 \( -lname "$pattern" -o -lname "$pattern/*" \)
    timeout -s KILL 1 grep -lF -- " $path/" "${maps[@]}"
  )
  [[ $process =~ ^/proc/([0-9]+)/ ]] && echo "${BASH_REMATCH[1]}"
}

# An unmount propagates to each copy that covers the same folder, whatever its path there, and fails if one is busy.
holder() { # PARENT_ID DEVICE ROOT PATH
  local covered namespace processes parent path
  user_of "$4" ${members[${namespaces[0]}]} && return
  covered=$(covered_by "/proc/$$" "$1" "$4") || return
  for namespace in "${namespaces[@]}"; do
    processes=(${members[$namespace]})
    while read -r _ parent _ _ path _; do
      [[ $(covered_by "${processes[0]}" "$parent" "$path") == "$covered" ]] && user_of "$path" "${processes[@]}" && return
    done < <(grep -sF -- " $2 $3 " "${processes[0]}/mountinfo")
  done
}

examine() { # PATH TYPE PARENT_ID DEVICE ROOT
  local path answer pid user driver apart pod
  path=$(unescape "$1")
  # statfs always reaches the backend, where stat may be answered from a cache.
  answer=$(first_line stat --file-system --format=ok -- "$path")
  pid=$(holder "$3" "$4" "$5" "$1")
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
  while read -r _ parent device root path rest; do
    [[ $path == "$folder"* ]] || continue
    type=${rest#* - }
    examine "$path" "${type%% *}" "$parent" "$device" "$root" &
  done
  wait
}
