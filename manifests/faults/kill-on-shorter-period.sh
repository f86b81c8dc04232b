inject() { :; }

# helpers/operations/faults/remedies.ts calls this.
kill_pod_in() { later "$1" signal_containers KILL is_named "$2"; } # SECONDS POD
