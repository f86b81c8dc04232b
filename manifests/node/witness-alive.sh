# witness-alive LOG MARK [PATTERN] says whether such a process runs, then marks the log, so that a reader can tell
# when it has every line written until now.
[ -z "$3" ] || pgrep -f "$3" >/dev/null
case $? in
  0) echo alive ;;
  1) echo dead ;;
  *) exit 2 ;;
esac
echo "$2" >>"$1"
