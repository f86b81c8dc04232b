# teardown-errors UNIT SINCE PATTERN prints the unit's matching error lines, bar repeats.
journalctl --no-pager --output cat --unit "$1" --since "@$2" | grep -E '^E[0-9]{4} ' | grep -E "$3" | cut -c 32-1200 | sort -u | head -n 500
exit 0
