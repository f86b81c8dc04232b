# diagnose-cni-cache SANDBOX_ID prints the size and path of each of the sandbox's CNI result files that does not end as
# JSON does: a crash leaves one empty, cut short or full of NUL bytes. libcni's folder is fixed. It changes nothing.
for file in /var/lib/cni/results/*-"$1"-*; do
  [[ -f $file && $(tail -c 16 "$file" | tr '\0' x | tr -d '[:space:]') != *'}' ]] && stat --format='%s %n' "$file"
done
exit 0
