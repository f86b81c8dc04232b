/** Upstream's bug that a restarted kubelet admits its running pods again, and stops those that it would not take now. */
import type { Performed } from '../../history/operations.js';
import { eventsOf, rejectionOf } from '../../model/evidence.js';
import type { PodHistory } from '../../model/pod.js';
import { thresholdsSet } from '../../model/stop-cause.js';
import { touching } from '../../support/duration.js';
import { kubernetes } from '../sources.js';
import { tolerances } from '../tolerances.js';
import type { KnownBug, Suspect } from './known-bug.js';

/** Each rule that a rejection breaks, with the ways in which it does. */
const waysByRule = {
  'no-unasked-stop': ['rejected', 'signalled'],
  'true-phase': ['ended-unasked'],
};

const lostLabel = {
  reason: 'A restarted kubelet rejects a running pod whose node no longer has a label that it selects. Open upstream.',
  link: kubernetes(124586),
};

export const admissionBugs: KnownBug[] = [
  ...Object.entries(waysByRule).map(([rule, ways]): KnownBug => ({
    signature: `${rule}.rejected-for-lost-label`,
    ways,
    explains: ({ pod, from }) => wasRejectedOnRestart(pod, from, 'NodeAffinity', pod.history.operations('unlabel')),
    upstream: lostLabel,
  })),
  {
    signature: 'no-early-kill.rejected-for-lost-label',
    ways: ['pod-after-kubelet-restart'],
    explains: wasCutShortByRejection,
    upstream: lostLabel,
  },
  {
    signature: 'no-unasked-stop.rejected-under-pressure',
    ways: ['rejected'],
    explains: ({ pod, from }) => wasRejectedOnRestart(pod, from, 'Evicted', thresholdsSet(pod.history)),
    upstream: {
      reason:
        'A kubelet that starts under pressure rejects running pods, whatever their rank for eviction. Open upstream.',
      link: kubernetes(123980),
    },
  },
];

/** A pod that is rejected while it drains is stopped as an orphan, with the least grace period. */
function wasCutShortByRejection({ pod, run }: Suspect): boolean {
  const rejection = rejectionOf(pod);
  if (run?.death === undefined || rejection?.reason !== 'NodeAffinity') return false;
  const diedOfIt = rejection.at < run.death && run.death < rejection.at + tolerances.prompt.ms;
  return diedOfIt && wasRejectedOnRestart(pod, rejection.at, rejection.reason, pod.history.operations('unlabel'));
}

/** Whether it was rejected for this reason, soon after a kubelet had started while one of these changes was in force. */
function wasRejectedOnRestart(pod: PodHistory, at: number, reason: string, changes: Performed[]): boolean {
  const hasReason = eventsOf(pod, reason).length > 0 || pod.seen.some(({ state }) => state.reason === reason);
  const restarts = touching(pod.host.kubeletRestarts, at - pod.periodMs - tolerances.prompt.ms, at);
  const spans = changes.map(({ sentAt, undoneAt = Infinity }) => ({ from: sentAt, to: undoneAt }));
  return hasReason && restarts.some(({ from, to }) => touching(spans, from, to + tolerances.termDelay.ms).length > 0);
}
