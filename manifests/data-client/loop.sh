# Writes one id after another with the command in $PODLIFE_WRITE, and now and then lists them with that in $PODLIFE_LIST.
# podlife reads the lines that begin with "podlife:", and the ids between "listing" and "listed".
set -f
trap 'exit 0' TERM
for tool in sleep timeout; do
  command -v $tool >/dev/null || { echo "The image has no $tool." && exit 1; }
done
run() { timeout -s KILL 10 sh -c "$1"; }
count=0
while :; do
  for _ in 1 2 3 4 5; do
    count=$((count + 1))
    export ID=podlife-$count
    said=$(run "$PODLIFE_WRITE" 2>&1) || { echo "podlife: error write exited with $?:" $said && break; }
    echo "podlife: acknowledged $count"
    sleep 0.2
  done
  unset ID
  echo "podlife: listing $count"
  { said=$(run "$PODLIFE_LIST" 2>&1 >&3); } 3>&1
  code=$?
  echo
  [ $code = 0 ] || echo "podlife: error list exited with $code:" $said
  echo "podlife: listed $code"
  sleep 0.2
done
