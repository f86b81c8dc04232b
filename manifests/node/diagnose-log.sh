# diagnose-log UNIT WORDS prints the node's time, then the kubelet's recent errors that hold any of the words, which are
# one a line. Each follows its own time, newest first, so that a slow journal loses only the oldest. It changes nothing.
date +%s
timeout 2 journalctl --unit "$1" --since -5min --reverse --lines 10000 --output short-unix --no-pager 2>/dev/null |
  awk '/^[0-9]/ { time = $1; sub(/^[^ ]+ [^ ]+ [^ ]+ /, "") } { sub(/^ +/, ""); print time, $0 }' |
  grep -F -- "$2" | grep -E '^[0-9.]+ (E[0-9]{4} |Output: |I[0-9]{4} [^"]*"Failed to (delete|update) status for pod")' |
  head -n 60 | cut -c 1-4000
exit 0
