# diagnose-log UNIT POD_UID prints the kubelet's latest error about the pod, if there is one. It changes nothing.
timeout 2 journalctl --unit "$1" --since -10min --lines 3000 --output cat --no-pager 2>/dev/null |
  grep -F -- "$2" | grep -E '^E[0-9]{4} ' | tail -n 1
exit 0
