# term-handlers CONTAINER_ID prints what each process of that container does with TERM, and its name, oldest first.
[[ $1 =~ ^[0-9a-f]{64}$ ]] || exit 0
term=$((1 << 14))
for file in $(grep -lsF "$1" /proc/[0-9]*/cgroup); do
  process=${file%/cgroup}
  { status=$(<"$process/status") && stat=$(<"$process/stat"); } 2>/dev/null || continue
  read -r -a fields <<<"${stat##*) }"
  name=${stat#*(} name=${name%)*}
  # CRI-O's monitor has the container's id in its cgroup too.
  [[ $name != conmon ]] || continue
  has() { [[ $status =~ $1:[[:space:]]*[0-9a-f]*([0-9a-f]{4}) ]] && ((0x${BASH_REMATCH[1]} & term)); }
  # An init such as tini blocks the signal, and waits for it.
  if has SigCgt || has SigBlk; then does=handles; elif has SigIgn; then does=ignores; else does=default; fi
  echo "${fields[19]} ${process#/proc/} $does ${name//[^[:print:]]/ }"
done | sort -n -k1,1 -k2,2 | head -20 | cut -d' ' -f3-
