# gate HOST ERROR ends once the decoy at HOST answers on its open port, before and after its barred port fails with
# this error. Given "none", it ends once both ports answer.
host=$1 error=$2
trap 'exit 1' TERM
ask() { wget -q -Y off -T 2 -O /dev/null "http://$host:$1/" 2>&1; }
until
  ask 8080 >/dev/null && if said=$(ask 8081); then
    [ "$error" = none ]
  else
    [ "$error" != none ] && echo "$said" | grep -q "$error" && ask 8080 >/dev/null
  fi
do sleep 0.2; done
