# helpers/operations/faults/pod-controllers.ts calls kill_pod_in.
inject() { :; }
