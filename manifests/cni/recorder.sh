#!/bin/bash
# podlife-cni-recorder: stands in for a CNI plugin, and passes every call on to it. Calls for the pods of a scenario
# that asked are also logged, saved for a replay, and made to fail or wait where the scenario has staged that.
plugin=${0##*/}
real=${0%/*}/podlife-real/$plugin
if [ ! -x "$real" ]; then
  # The plugin was put back while this call was starting.
  ! grep -qs podlife-cni-recorder "$0" && exec "$0" "$@"
  exit 1
fi

# The runtime sets up each sandbox's loopback interface by itself. There a pod of a confined copy gets its rules, before
# any of its containers can start.
if [ "$CNI_IFNAME" = lo ]; then
  if [[ $CNI_COMMAND == ADD && ";$CNI_ARGS" =~ \;K8S_POD_NAMESPACE=(podlife-([a-z0-9]+)-[a-z0-9-]+) ]]; then
    rules=/var/lib/podlife/${BASH_REMATCH[2]}/confined/${BASH_REMATCH[1]}
    [ ! -e "$rules.sh" ] || bash "$rules.sh" "$rules" new "$CNI_NETNS" </dev/null >&2 || exit 1
  fi
  exec "$real" "$@"
fi

[[ ";$CNI_ARGS" =~ \;K8S_POD_NAME=((podlife-([a-z0-9]+)-[0-9]+-)[^\;]*) ]] || exec "$real" "$@"
pod=${BASH_REMATCH[1]}
run=/var/lib/podlife/${BASH_REMATCH[3]}
own=$run/cni/${BASH_REMATCH[2]}
[ -d "$own" ] || exec "$real" "$@"

config=$(cat)
origin=${PODLIFE_ORIGIN:-runtime}
stage=
if [ "$origin" = runtime ]; then
  (
    umask 077
    printf %s "$config" >"$own/$CNI_CONTAINERID.$plugin"
    [ "$CNI_COMMAND" != ADD ] || declare -p CNI_ARGS CNI_IFNAME CNI_NETNS CNI_PATH >"$own/$CNI_CONTAINERID.env"
  )
  while read -r staged_pod staged_plugin staged_command what; do
    [[ $pod == "$staged_pod"* && $plugin == "$staged_plugin" && $CNI_COMMAND == "$staged_command" ]] && stage=$what
  done <"$own/stages"
fi

[[ $stage != IP=* ]] || CNI_ARGS="$CNI_ARGS;$stage"
[[ $stage != SLEEP=* ]] || { origin=delayed && sleep "${stage#*=}"; }
code=0
if [ "$stage" != fail-before ]; then
  output=$(printf %s "$config" | "$real" "$@")
  code=$?
fi
if [[ $stage == fail-* && $code == 0 ]]; then
  origin=staged code=1 output='{"cniVersion":"0.3.1","code":11,"msg":"staged by podlife"}'
fi

read -r leases <"$own/leases"
lease=unknown
if [ -n "$leases" ]; then
  if grep -qrsF "$CNI_CONTAINERID" "$leases"; then lease=held; else lease=free; fi
fi
error=
[ "$code" = 0 ] || error=${output//[$'\n\r\t']/ }
now=${EPOCHREALTIME:-$(date +%s.%N)}
echo "${now/,/.} $pod @cni $CNI_CONTAINERID $CNI_COMMAND $plugin $origin $code $lease ${error:0:400}" >>"$run/witness/log"

printf %s "$output"
exit "$code"
