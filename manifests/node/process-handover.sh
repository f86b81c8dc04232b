# process-handover NAME OLD_ID SECONDS follows a process until it is gone. Prints when it was last seen, when
# another of that name was first seen beside it, or "-", and whether it is "gone" or "running".
now() { now=${EPOCHREALTIME:-$(date +%s.%N)}; }
now && last=$now beside=- fate=running
while [ $SECONDS -lt "$3" ]; do
  now
  ids=$(pgrep -x "$1")
  grep -qx "$2" <<<"$ids" || { fate=gone && break; }
  last=$now
  [ "$ids" = "$2" ] || [ "$beside" != - ] || beside=$now
  sleep 0.2
done
echo "$last $beside $fate"
