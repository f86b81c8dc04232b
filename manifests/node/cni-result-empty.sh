# cni-result-empty SANDBOX empties the files in which libcni keeps the result of that sandbox's ADD, as a crash before
# write-back does. It prints their names.
for file in /var/lib/cni/results/*-"$1"-*; do
  [ ! -f "$file" ] || [[ $file == *-lo ]] || { : >"$file" && echo "$file"; }
done
