# Turns one bash into a connection that runs many commands at once. Every line that it prints is KIND:REST, in one
# write under the pipe's atomic size, so that lines of different commands never mix.
export LC_ALL=C PATH=$PATH:/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin
set -o pipefail
exec 9>&1
# Each command gets a process group, so that it can be cancelled whole.
set -m
declare -A groups
# Ends whatever a login script has left unfinished.
echo

label() { grep --text --line-buffered --with-filename --label="$1" '' >&9 || :; }
frame() { base64 -w 2800 | label "$1"; }

# run ID BASE64_INPUT COMMAND...
run() {
  (
    id=$1 input=$2
    shift 2
    { "$@" < <([ -z "$input" ] || printf %s "$input" | base64 -d) 2>&8 8>&- 9>&- | frame "out:$id"; } 8>&1 | frame "err:$id"
    echo "exit:$id:$?"
  ) </dev/null &
  groups[$1]=$!
}

# cancel ID. A lost connection cancels nothing: the command may be what broke it, and must not stop half done.
# The id of a command that has ended may be another process's by now.
cancel() { ! jobs -pr | grep -qxF -- "${groups[$1]:-none}" || kill -KILL -- "-${groups[$1]}" 2>/dev/null; }

# follow FILE OFFSET LINE reads from OFFSET if LINE is still there, and else from the beginning. It prints
# line:FROM:BYTES_SINCE:TEXT. Polling batches the heartbeats, where inotify would wake for each.
# The closing word spoils a last line that was only half written. Only what follows a line's last NUL is sent: a power
# cut leaves more of them than one write can carry.
follow() {
  (
    from=$2
    [ "$from" = 0 ] || [ "$(tail --bytes="+$((from + 1))" "$1" | head -n 1 | tr '\0' '\n')" = "$3" ] || from=0
    {
      tail ---disable-inotify --sleep-interval=0.1 --pid=$$ --bytes="+$((from + 1))" -F "$1"
      echo podlife-follow-ended
    } | grep --text --line-buffered --with-filename --label="line:$from" --byte-offset -oE $'[\x01-\xff]+$' >&9
  ) 2>/dev/null </dev/null &
}

# The node's own heartbeat: it shows a stall or an overload of the whole machine, and a dead connection.
(
  exec 7<> <(:)
  cores=$(grep -c ^processor /proc/cpuinfo)
  while kill -0 $$; do
    read -r _ _ _ runnable _ </proc/loadavg
    echo "tick:${EPOCHREALTIME:-$(date +%s.%N)} ${runnable%/*} $cores"
    read -r -t 0.25 -u 7
  done
) </dev/null 2>/dev/null &
