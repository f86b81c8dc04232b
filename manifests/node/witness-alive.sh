# witness-alive LOG MARK [PATTERN] prints the pod and container of each such witness that runs. It then marks the log,
# so that a reader can tell when it has every line written until now.
if [ -n "$3" ]; then
  found=$(pgrep -af "$3")
  [ $? -le 1 ] || exit 2
  [ -z "$found" ] || sed 's/.* podlife-witness live //' <<<"$found"
fi
echo "$2" >>"$1"
