# teardown-errors UNIT SINCE PATTERN prints the unit's matching error lines, bar repeats. It fails if the journal holds
# nothing of the unit's in the kubelet's text format, since no error could then be found. What umount said comes on a
# line of its own, and is joined to its error. The first line is "lost" if the unit's journal begins after SINCE.
journalctl --no-pager --output cat --unit "$1" --lines 200 | grep -qE '^[IWE][0-9]{4} ' || exit 1
oldest=$(journalctl --no-pager --quiet --output short-unix --unit "$1" | grep -m 1 -oE '^[0-9]+')
[ "${oldest:-0}" -le $(($2 + 1)) ] || echo lost
journalctl --no-pager --output cat --unit "$1" --since "@$2" |
  grep -E '^(E[0-9]{4} |Output: )' | sed -e :a -e '$!N;s/\nOutput: / /;ta' -e 'P;D' |
  grep -Ei "$3" | cut -c 31-1200 | sort -u | head -n 500
exit 0
