import {
  type PodHistory,
  type Waited,
  assertAt,
  expect,
  formatSeconds,
  podOf,
  premise,
  rules,
  scenario,
  seconds,
  timeOf,
  tolerances,
} from '../../helpers/scenario/index.js';
import { docs } from '../sources.js';

/** The API rounds a pod's start down, so the kubelet's own deadline may be up to a second later. */
function deadlineOf(pod: PodHistory): number {
  const startedAt = pod.seen.at(-1)?.state.startedAt;
  const { deadlineSeconds } = pod.spec;
  premise(startedAt !== undefined && deadlineSeconds !== undefined, 'The pod was not seen to have a deadline.');
  return startedAt + seconds(deadlineSeconds);
}

function ends(pod: PodHistory): Waited {
  const timing = {
    measure: 'deadline to terminal phase',
    from: deadlineOf(pod),
    limitMs: pod.periodMs + tolerances.prompt.ms,
  };
  return rules.podTurns(pod, 'Failed', timing, ({ phase }) => rules.isTerminal(phase));
}

export default scenario('let a pod run into its deadline', { seconds: 25 }, async ({ witness, watchFor }) => {
  const pod = await witness.start({ onTerm: 'linger', graceSeconds: 10, preStop: { exec: 2 }, restartPolicy: 'Never' });
  await pod.setDeadline(4);
  await pod.shows('given its deadline', ({ spec }) => spec?.activeDeadlineSeconds);
  await watchFor(() => ends(pod.history));
  await pod.lifeOnceDead();
}).check(
  'termination.deadline',
  'At activeDeadlineSeconds a pod gets its preStop hook, TERM and its grace period, and ends Failed.',
  {
    basis: 'I',
    source: docs('reference/kubernetes-api/workload-resources/pod-v1/#lifecycle'),
    consequence: 'A job that runs out of time cannot save its work, or never stops.',
  },
  (_, history) => {
    const pod = podOf(history).needsPeriod(seconds(8));
    const [life, due] = [pod.life(), deadlineOf(pod)];
    const hookStart = timeOf(life, 'prestop-start');
    const earlyMs = due - (hookStart ?? life.term ?? life.death ?? Infinity);
    assertAt(
      { lane: life.lane, from: due - earlyMs, to: due },
      earlyMs <= tolerances.clocks.ms,
      `It was stopped ${formatSeconds(earlyMs)} before its deadline.`,
    );
    expect(ends(pod)).to.have.happened();
    assertAt(
      { lane: life.lane, from: life.term },
      hookStart !== undefined,
      'Its preStop hook did not run at the deadline.',
    );
    expect(life).to.have.receivedTermAfter({ at: timeOf(life, 'prestop-end'), name: "hook's end" });
    expect(life).to.have.lived(rules.preStopStart(life, due), {
      atLeast: pod.periodMs,
      atMost: pod.periodMs + pod.hookMs('preStop'),
    });
    const { phase, reason = 'no reason' } = pod.seen.at(-1)?.state ?? {};
    assertAt(
      { lane: life.lane, from: pod.seen.at(-1)?.at },
      phase === 'Failed' && reason === 'DeadlineExceeded',
      `It ended as ${phase ?? ''}, with ${reason}.`,
    );
  },
);
