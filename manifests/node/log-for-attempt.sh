# log-for-attempt UNIT SINCE MOST PREFIX prints the unit's last lines, but for those that name only the objects of the
# run's other attempts. PREFIX begins the names of this one's, and ends in its number and a dash.
set -o pipefail
journalctl --no-pager --output short-iso-precise --unit "$1" --since "@$2" --lines "$3" |
  sed -e "/$4/b" -e "/${4%-*-}-[0-9][0-9]*-/d"
