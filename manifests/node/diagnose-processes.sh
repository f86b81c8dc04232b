# diagnose-processes CONTAINER_IDS prints "visible" if this node shows the processes of pods at all. Then, for each
# process of those containers, whose ids are one a line: id, PID, parent, age in seconds, name and command line, with
# tabs between them. It changes nothing.
timeout 2 grep -qsE 'pod[0-9a-f_-]{32,36}' /proc/[0-9]*/cgroup && echo visible
found=$(timeout 2 grep -soHF -m 1 -- "$1" /proc/[0-9]*/cgroup)
# A search that was cut short must not pass for containers that have exited.
(($? != 124)) || { echo 'the search took too long' >&2; exit 1; }
read -r uptime _ </proc/uptime
while IFS=: read -r file id; do
  process=${file%/cgroup}
  { [[ $file ]] && stat=$(<"$process/stat"); } 2>/dev/null || continue
  name=${stat#*(} name=${name%)*}
  read -r -a fields <<<"${stat##*) }"
  # CRI-O's monitor has the container's id in its cgroup too.
  [[ ${fields[0]} == Z || $name == conmon ]] && continue
  mapfile -d '' -n 40 words 2>/dev/null <"$process/cmdline" || continue
  command=${words[*]} command=${command:0:300}
  printf '%s\t%s\t%s\t%s\t%s\t%s\n' "$id" "${process#/proc/}" "${fields[1]}" "$((${uptime%.*} - fields[19] / 100))" \
    "${name//[^[:print:]]/ }" "${command//[^[:print:]]/ }"
done <<<"$found"
exit 0
