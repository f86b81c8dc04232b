# log-for-attempt UNIT SINCE MOST PREFIX prints the unit's last entries, but for those that name only the objects of the
# run's other attempts. PREFIX begins the names of this one's, and ends in its number and a dash.
# An entry stays or goes whole, with its indented lines: what it quotes can be left out only with its beginning in view.
set -o pipefail
journalctl --no-pager --output short-iso-precise --unit "$1" --since "@$2" --lines "$3" |
  awk -v own="$4" -v anyones="${4%-*-}-[0-9]+-" '
    function finish() { if (index(entry, own) || entry !~ anyones) printf "%s", entry; entry = "" }
    !/^( |[^ ]+ [^ ]+ [^ ]+: [ \t])/ { finish() }
    { entry = entry $0 "\n" }
    END { finish() }'
