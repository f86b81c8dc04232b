/** The rules that suites can apply, as `rules`. */
export { needsResultRead } from './cni-result.js';
export { hiddenByDelegation, needsRealPlugin } from './delegation.js';
export { footprintOf } from './footprint.js';
export { loadGeneralRules } from './general-rule.js';
export { default as noEarlyKill } from './general/no-early-kill.js';
export { default as noTeardownErrors } from './general/no-teardown-errors.js';
export { default as oneLife } from './general/one-life.js';
export { default as phaseOrder } from './general/phase-order.js';
export { default as deletedPodsGo } from './general/pod-goes.js';
export { default as teardownTakesEffect } from './general/teardown-effective.js';
export { default as trueStatus } from './general/true-status.js';
export { default as uniqueAddresses } from './general/unique-ip.js';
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
  podGoes,
  podReports,
  podStarts,
  podTurns,
  readinessSpells,
  runsUnreported,
  stoppedInTime,
} from './pods.js';
export { isTerminal } from '../model/pod.js';
export { allOf } from './ruling.js';
export { preStopStart } from './stopping.js';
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
export { finishesRequests } from './application/finishes-requests.js';
export { lackOfDataClient, keepsData } from './application/keeps-data.js';
export { survivesReboot } from './application/recovery.js';
export { leavesNothing } from './application/removal.js';
export { updatesCleanly } from './application/rollout.js';
export { stopsOnTerm } from './application/stop.js';
