/** The rules that suites can apply, as `rules`. */
export { needsResultRead } from './cni-result.js';
export { hiddenByDelegation, needsRealPlugin } from './delegation.js';
export { footprintOf } from './footprint.js';
export { noEarlyKill, oneLife, uniqueAddresses } from './general/processes.js';
export { phaseOrder, trueStatus } from './general/status.js';
export { deletedPodsGo, noTeardownErrors, teardownTakesEffect } from './general/teardown.js';
export { heldItsPlace, leftBehind, replaced, unreachable } from './failover.js';
export { cniCalls, networkReleased, recordedUntil, replayed, senders, tornDown, trafficFlows } from './network.js';
export {
  canariesStart,
  dataKept,
  filesGone,
  keptKernel,
  nothingLeft,
  reboots,
  recovered,
  straysGone,
  volumeMounts,
} from './nodes.js';
export {
  claimGoes,
  deleteOf,
  namesBlocker,
  namespaceGoes,
  outlived,
  outlivedByConfigMap,
  volumeReclaimed,
} from './objects.js';
export {
  endpointTerminates,
  isTerminal,
  podGoes,
  podReports,
  podStarts,
  podTurns,
  readinessSpells,
  runsUnreported,
  stoppedInTime,
} from './pods.js';
export { allOf } from './ruling.js';
export {
  calledAfterExit,
  callsInOrder,
  csiCalls,
  goneAfterUnpublish,
  mountedBeforeStart,
  volumeReleased,
  volumeUndone,
} from './volumes.js';
export { livesOfWorkload, podsOf, readyAgain, rollsOut, runsAgain } from './workloads.js';
export { drainsCleanly } from './application/drain.js';
export { survivesReboot } from './application/recovery.js';
export { leavesNothing } from './application/removal.js';
export { updatesCleanly } from './application/rollout.js';
export { stopsOnTerm } from './application/stop.js';
