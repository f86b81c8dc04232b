import {
  type History,
  type Life,
  type Waited,
  expect,
  podOf,
  premise,
  rules,
  scenario,
  seconds,
} from '../../helpers/scenario/index.js';
import { docs } from '../sources.js';

function preemptorStarts(history: History): Waited & { life?: Life } {
  const [victim, preemptor] = [podOf(history, 'victim'), podOf(history, 'preemptor')];
  const made = history.done('create').find(({ name }) => name === preemptor.name);
  premise(made, 'No pod came to displace the other.');
  return rules.podStarts(preemptor, made, { limitMs: victim.periodMs + history.budgetMs('start') });
}

export default scenario(
  'displace a pod with one of higher priority',
  { needs: ['preemption'], seconds: 30, pods: 2, creates: 'two PriorityClasses below all others' },
  async ({ witness, label, watchFor }) => {
    // The two will not share a node, so no other pod's going would make room.
    const victim = await witness.start({
      name: 'victim',
      onTerm: 'linger',
      graceSeconds: 12,
      expendable: true,
      labels: label,
    });
    await witness.create({ name: 'preemptor', avoids: label });
    await victim.shows('preempted', ({ metadata }) => metadata.deletionTimestamp);
    await Promise.all([victim.lifeOnceDead(), watchFor(preemptorStarts)]);
  },
).check(
  'termination.preemption',
  'A preempted pod gets its grace period, and the pod that displaces it starts only afterwards.',
  {
    basis: 'P',
    source: docs('concepts/scheduling-eviction/pod-priority-preemption/#graceful-termination-of-preemption-victims'),
    consequence: 'Low-priority work is killed without warning, or two pods hold what only one may.',
  },
  (_, history) => {
    const victim = podOf(history, 'victim').needsPeriod(seconds(8));
    const { disruption = 'PreemptionByScheduler' } = victim.seen.find(({ deleting }) => deleting)?.state ?? {};
    premise(victim.stopAsked && disruption.startsWith('Preemption'), 'The scheduler did not preempt the pod.');
    const started = preemptorStarts(history);
    expect(started).to.have.happened();
    expect(started.life).to.have.startedAfter(victim.life());
    expect(victim.life()).to.have.livedAfterTerm(victim.periodMs, victim.periodMs);
  },
);
