# log-about UNIT SINCE MOST NAMES prints the unit's last lines that hold any of the names, which are one a line.
journalctl --no-pager --output short-iso-precise --unit "$1" --since "@$2" | grep -F -- "$4" | tail -n "$3"
