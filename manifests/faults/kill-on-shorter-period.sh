# helpers/operations/faults/remedies.ts calls kill_pod_in.
inject() { :; }
