# cni-result-empty SANDBOX empties the files in which libcni keeps the result of that sandbox's ADD, as a crash before
# write-back does. For each it prints the CNI version of that result, or "-", and the file's name.
for file in /var/lib/cni/results/*-"$1"-*; do
  [ -f "$file" ] && [[ $file != *-lo ]] || continue
  version=$(grep -o '"cniVersion": *"[0-9.]*"' "$file" | tail -n 1 | cut -d'"' -f4)
  : >"$file" && echo "${version:--} $file"
done
