inject() { on_unit "$kubelet_unit" ExecStopPost kill_all; }

kill_all() { signal_containers KILL true; }

# helpers/operations/faults/controllers.ts calls this when a mirror pod goes.
kill_pod() { signal_containers KILL is_named "$1"; }
