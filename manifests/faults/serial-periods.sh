inject() { wrap runc kill_one_by_one; }

# runc is not told the period. It is the time from a container's TERM to its KILL.
kill_one_by_one() {
  local termed place=0
  read_runc_call "$@" && [ "$verb" = kill ] || exec "$real" "$@"
  [ "$signal" != 15 ] || echo "$EPOCHSECONDS" >"$home/term-$id"
  [ "$signal" = 9 ] && read -r termed 2>/dev/null <"$home/term-$id" && kill -0 "$pid" 2>/dev/null || exec "$real" "$@"
  until is_first "$sandbox-$place"; do ((++place)); done
  later $((place * (EPOCHSECONDS - termed))) "$real" "$@"
}
