/** Every allowance that a check makes, each with its reason. `docs/checks.md` is generated from this table. */
export const tolerances = {
  termDelay: {
    ms: 8000,
    reason:
      'From a delete to TERM. The kubelet acts on the event, but first finishes any sync of that pod. A missed event would wait for the 10 s back-off or the 60 s resync.',
  },
  earlyKill: {
    ms: 1500,
    reason:
      'How much shorter than its grace period a life may read. Death is the last heartbeat, up to 0.25 s early, and a delay under 0.5 s at either end is too short to show as a stall.',
  },
  lateKill: {
    ms: 4000,
    reason:
      'How long after its grace period a process may live. The runtime starts its timer after sending TERM and runs a program to send KILL, and grace periods are whole seconds.',
  },
  clocks: {
    ms: 1000,
    reason:
      "Between a time from the witness and a time at which podlife saw an API event: the error in the node's clock offset.",
  },
  unready: {
    ms: 8000,
    reason:
      "From the kubelet's event that it is stopping a pod to that pod's reading as not ready. It is one status update, which waits behind those of the node's other pods.",
  },
  prompt: {
    ms: 30_000,
    reason:
      'For an object to change "without waiting" for a grace period or a hook. It covers a runtime relist, a status update and two 10 s retries, and the scenarios make what must not be waited for far longer.',
  },
} as const;

/** What the kubelet gives a container whose period is used up or zero. */
export const minimumGraceMs = 2000;
