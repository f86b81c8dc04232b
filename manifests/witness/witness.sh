# The workload of every scenario, for busybox's sh. It reports its own life, a line an event:
#   TIME POD WHO LIFE EVENT DETAIL
# WHO is the container, and LIFE is the time at which this run of it began. The environment says how to behave.
home=/work/$WHO
say_at() { at=$1 && shift && echo "$at $POD $WHO $life $*" >&3; }
say() { say_at "$EPOCHREALTIME" "$@"; }
now_ms() { now=$EPOCHREALTIME && now=$((${now%.*}${now#*.} / 1000)); }
exit_in() { now_ms && exit_at=$((now + $1)); }
fetch() { wget -Y off -O - "$@" 2>&1; }
has_route() { grep -q '^[^	]*	00000000	' /proc/net/route || ip -6 route | grep -q '^default'; }

hook() { # NAME SECONDS
  say "$1-start"
  sleep "$2"
  say "$1-end"
}

# Hooks and requests are processes of their own, and join the life that is running.
join_life() {
  exec 3>>"${LOG:-/proc/1/fd/1}"
  until read -r life <"$home/life"; do sleep 0.05; done 2>/dev/null
}

answer() {
  case $QUERY_STRING in
    prestop=*) hook prestop "${QUERY_STRING#*=}" ;;
    after-term=*)
      say request-start
      until [ -e "$home/termed" ]; do sleep 0.2; done
      sleep "${QUERY_STRING#*=}"
      ;;
  esac
  printf 'Content-Type: text/plain\r\n\r\n%s\n' "$POD"
}

probe() {
  [ ! -e "$home/www/ready" ] || return 0
  ! mkdir "$home/probe-failed" 2>/dev/null || say probe-failed
  return 1
}

serve() {
  mkdir -p "$home/www/cgi-bin"
  echo "$POD" >"$home/www/index.html"
  echo "$WHO" >"$home/www/who"
  [ "$READY" = never ] || : >"$home/www/ready"
  printf '#!/bin/sh\nset -- answer\neval "$WITNESS"\n' >"$home/www/cgi-bin/answer"
  chmod +x "$home/www/cgi-bin/answer"
  httpd -p 8080 -h "$home/www"
}

# Any HTTP answer proves the path: the API server answers plain HTTP with a 400. A round ends at its first failure, or
# many pods that cannot yet reach each other would slow the start of the rest.
dial() {
  while :; do
    began=$EPOCHREALTIME failed=
    has_route || failed=route
    for target in $DIALS; do
      [ -n "$failed" ] || case $(fetch -S -T 4 "${target#*=}") in *HTTP/*) ;; *) failed=${target%%=*} ;; esac
    done
    say_at "$began" network ${failed:-ok}
    if [ -n "$failed" ]; then sleep 1.5; else sleep 3; fi
  done
}

request() { # URL TIMEOUT
  if by=$(fetch -q -T "$2" "$1"); then say served $by; else say dropped $by; fi
}

# Of a file or a folder. In Docker Hub's busybox sync flushes the whole machine whatever it is given, and Debian's has no
# fsync. Every dd can flush its standard output.
flush() { dd if=/dev/null conv=fsync 1<"$1" 2>/dev/null; }

keep_data() {
  say data-found $(cat /data/lives 2>/dev/null)
  if echo "$life" >>/data/lives && flush /data/lives && flush /data; then say data-written "$life"; else say data-refused; fi
}

read_note() {
  read -r note </projected/note
  [ -z "$note" ] || [ "$note" = "$noted" ] || say note "$note"
  [ -z "$EXITS_ON_NOTE" ] || [ "${note:-$noted}" = "${noted:-$note}" ] || exit_in 0
  noted=${note:-$noted}
}

# It goes past a small limit, and no further: 16 MB in the shell itself take about 40 MB to build.
exhaust() {
  exhaust_at=
  say exhaust "$EXHAUSTS"
  case $EXHAUSTS in
    volume) dd if=/dev/zero of=/scratch/fill bs=1M count=3 2>/dev/null ;;
    memory) hog=x && for _ in $(seq 24); do hog=$hog$hog; done && hog= ;;
  esac
}

on_term() {
  say term
  [ -z "$termed" ] || return
  termed=1
  [ -z "$TERM_MS" ] || exit_in "$TERM_MS"
  [ "$EXHAUSTS_AFTER" != term ] || exhaust_at=0
  : >"$home/termed"
  [ -z "$UNREADY_SECONDS" ] || { sleep "$UNREADY_SECONDS" && rm -f "$home/www/ready" && say unready; } &
}

live() {
  life=$EPOCHREALTIME
  [ -n "$life" ] || { echo 'podlife needs a busybox whose sh has EPOCHREALTIME (1.31 or later).' && exit 2; }
  if [ -n "$LOG" ]; then exec 3>>"$LOG"; else exec 3>&1; fi
  trap on_term TERM
  rm -rf "$home" && mkdir "$home" && mkfifo "$home/quiet" && exec 4<>"$home/quiet" || exit 2
  echo "$life" >"$home/life"
  [ -z "$SERVES" ] || serve
  [ -z "$KEEPS_DATA" ] || keep_data
  [ -z "$FILLS_MB" ] || dd if=/dev/zero of="$home/fill" bs=1M count="$FILLS_MB" 2>/dev/null
  set -- $(ip -o address show scope global)
  read -r peer <"/sys/class/net/$2/iflink"
  say start "${4%/*}" "$peer" "uid=$POD_UID"
  [ -z "$RUN_MS" ] || [ -n "$exit_at" ] || exit_in "$RUN_MS"
  [ "$EXHAUSTS_AFTER" != start ] || { now_ms && exhaust_at=$((now + 1000)); }
  [ -z "$NEEDS_ROUTE" ] || has_route || { say no-route && EXIT_CODE=1 && exit_in 0; }
  [ -z "$DIALS" ] || dial &
  [ -z "$REQUEST" ] || request "$REQUEST" 120 &
  [ -z "$LOAD" ] || while sleep 0.1; do request "$LOAD" 10; done &

  cores=$(grep -c ^processor /proc/cpuinfo)
  # The heartbeat uses only builtins: one that forks would load the node that it measures.
  until [ -n "$exit_at" ] && now_ms && [ "$now" -ge "$exit_at" ]; do
    read -r -t 0.25 _ <&4
    read -r _ _ _ runnable _ </proc/loadavg
    say beat "${runnable%/*}" "$cores"
    [ ! -e /projected/note ] || read_note
    [ -z "$exhaust_at" ] || { now_ms && [ "$now" -lt "$exhaust_at" ]; } || exhaust
  done
  say exit "${EXIT_CODE:-0}"
  exit "${EXIT_CODE:-0}"
}

case $1 in
  live) live ;;
  hook) join_life && hook "$2" "$3" ;;
  probe) join_life && probe ;;
  answer) join_life && answer ;;
esac
