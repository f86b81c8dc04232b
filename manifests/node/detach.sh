# detach COMMAND... starts a command that outlives this connection. A login's or a pod's processes can be ended with it,
# and a unit of systemd's is not.
if [ -d /run/systemd/system ]; then
  systemd-run --quiet --collect --no-ask-password --setenv="PATH=$PATH" "$@"
else
  setsid --fork "$@" </dev/null &>/dev/null
fi
