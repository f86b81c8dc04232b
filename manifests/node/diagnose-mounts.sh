# diagnose-mounts KUBELET_ROOT POD_UID prints a line for each mount of the pod: its path, its type, a process that
# keeps it busy and what its backend answers, with tabs between them. It changes nothing.
folder=$(readlink -f "$1")/pods/$2/

# A process that waits on a hung mount may outlive even KILL, so only its output is waited for.
first_line() {
  read -r -t 1 line < <(exec timeout -s KILL 2 "$@" 2>&1 </dev/null)
  (($? > 128)) || echo "${line:-none}"
}

examine() {
  local answer link user
  # statfs always reaches the backend, where stat may be answered from a cache.
  answer=$(first_line stat --file-system --format=ok -- "$1")
  link=$(first_line sh -c 'find /proc/[0-9]*/cwd /proc/[0-9]*/fd -maxdepth 1 \( -lname "$1" -o -lname "$1/*" \) -print -quit 2>/dev/null' find "$1")
  [[ $link =~ ^/proc/([0-9]+)/ ]] && user="${BASH_REMATCH[1]} ($(tr -cd '[:print:]' <"/proc/${BASH_REMATCH[1]}/comm"))"
  printf '%s\t%s\t%s\t%s\n' "$1" "$2" "$user" "${answer##*: }"
}

grep -F " $folder" /proc/self/mountinfo | {
  while read -r _ _ _ _ path rest; do
    [[ $path == "$folder"* ]] || continue
    type=${rest#* - }
    examine "$(printf %b "${path//\\/\\0}")" "${type%% *}" &
  done
  wait
}
