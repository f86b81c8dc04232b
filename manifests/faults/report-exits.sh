# helpers/operations/faults/remedies.ts calls running_in.
inject() { :; }
