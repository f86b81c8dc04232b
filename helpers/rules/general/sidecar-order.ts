import { timeOf } from '../../model/life.js';
import type { PodHistory, Run } from '../../model/pod.js';
import { seconds } from '../../support/duration.js';
import { type PodRuling, eachPod, generalRule, inWay } from '../general-rule.js';
import { isInterrupted } from '../interruptions.js';
import { receivedTerm, receivedTermAfter } from '../life.js';
import { podLifecycle } from '../sources.js';
import { stopRequestOf, whatDelayedStop, periodInForce } from '../stopping.js';
import { tolerances } from '../tolerances.js';

export default generalRule({
  name: 'sidecar-order',
  guarantee: 'A sidecar gets TERM once the app containers and the later sidecars have exited, and not before.',
  source: podLifecycle('termination-with-sidecars'),
  consequence: 'An app loses its proxy or its log shipper while it drains, or the pod waits out its grace period.',
  needs: ['witness', 'statuses'],
  heading: 'Sidecars were not stopped in their turn',
  judge: eachPod((pod) =>
    // A container with no witness may be what a sidecar waits for, unseen.
    pod.addedContainers.length > 0
      ? []
      : pod.runs.flatMap((run) =>
          run.role === 'sidecar' && run.source === 'witness' ? stoppedInTurn(pod, run, pod.runs) : [],
        ),
  ),
});

function stoppedInTurn(pod: PodHistory, run: Run, runs: Run[]): PodRuling[] {
  const asked = stopRequestOf(run);
  const { term, spec } = run;
  const hasOwnReason = spec.livenessProbe?.neverPasses ?? spec.startupProbe?.neverPasses;
  if (!asked || hasOwnReason || isInterrupted(pod, asked.at, run) || pod.sandboxLosses.length > 0) return [];
  if ((term ?? Infinity) < asked.at || pod.spec.deadlineSeconds !== undefined) return [];
  const atTheTime = runs.filter(({ lastSeen }) => lastSeen > asked.earliest);
  const ahead = atTheTime.filter(({ place, role }) => place > run.place && role !== 'init');
  // When the period ends, every container that is left is stopped at once.
  const periodEnd = asked.earliest + periodInForce(pod, run).leastMs - tolerances.earlyKill.ms;
  const cutIn =
    term !== undefined && term < periodEnd && ahead.find((other) => other.start < term && other.lastSeen > term);
  if (cutIn) return [inWay('too-soon', receivedTermAfter(run, { at: cutIn.lastSeen, name: `exit of ${cutIn.lane}` }))];

  const waitedFor = [...ahead, ...atTheTime.filter(({ role }) => role === 'init')];
  const hookEnd = spec.preStop && (timeOf(run, 'prestop-end') ?? asked.at + seconds(spec.preStop.seconds ?? 0));
  const turn = Math.max(asked.at, hookEnd ?? 0, ...waitedFor.map(({ lastSeen }) => lastSeen));
  const isOpen = waitedFor.some(({ death }) => death === undefined) || turn > run.lastSeen;
  if (isOpen || (term === undefined && run.death !== undefined)) return [];
  const holdUp = whatDelayedStop(pod, run, asked.at, (term ?? run.lastSeen) - seconds(spec.preStop?.seconds ?? 0));
  const ruling = receivedTerm(run, { at: turn, name: 'exit of the containers ahead of it' });
  return [inWay(holdUp === 'another stop' ? 'behind-another-stop' : 'late', ruling, run)];
}
