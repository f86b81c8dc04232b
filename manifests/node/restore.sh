# restore FOLDER list|undo|remove
set -u
folder=$1 mode=$2 failed=0
shopt -s nullglob
entries=("$folder"/undo/*)
[ "$mode" = undo ] || entries=("$folder"/undo-last/* "${entries[@]}")

for ((i = ${#entries[@]} - 1; i >= 0; i--)); do
  if [ "$mode" = list ]; then
    sed -n '1s/^# //p' "${entries[i]}"
  elif bash "${entries[i]}"; then
    rm -f "${entries[i]}"
  else
    failed=1
  fi
done
[ "$mode" = remove ] && [ $failed = 0 ] || exit $failed

set -e
awk -v under="$folder/" 'index($5, under) == 1 { print $5 }' /proc/self/mountinfo | sort -r | xargs -r umount --lazy
rm -rf --one-file-system "$folder"
[ ! -d "${folder%/*}" ] || rmdir --ignore-fail-on-non-empty "${folder%/*}"
