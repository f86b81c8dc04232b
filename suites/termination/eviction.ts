import { assertAt, expect, podOf, premise, scenario, seconds } from '../../helpers/scenario/index.js';
import { docs } from '../sources.js';

export default scenario(
  'evict a pod that a disruption budget covers',
  { seconds: 30, pods: 2 },
  async ({ witness, disruptionBudget, label }) => {
    const pod = await witness.start({ onTerm: 'linger', graceSeconds: 12, labels: label });
    const budget = await disruptionBudget(label);
    await budget.counts(1);
    if (await pod.evict()) return;

    await witness.start({ name: 'spare', labels: label });
    await budget.counts(2);
    if (await pod.evict()) await pod.lifeOnceDead();
  },
).check(
  'termination.eviction',
  "The Eviction API honours a pod's grace period and its disruption budget.",
  {
    basis: 'P',
    source: docs('concepts/scheduling-eviction/api-eviction/#how-api-initiated-eviction-works'),
    consequence: 'A drain takes down the last replica, or cuts its grace period short.',
  },
  (_, history) => {
    const pod = podOf(history).needsPeriod(seconds(5));
    const { periodMs } = pod;
    const [alone, withSpare] = history.operations('evict');
    const healthyAt = (time: number): number | undefined =>
      history.seen('PodDisruptionBudget').findLast(({ at }) => at <= time)?.state.healthy;
    premise(
      alone && alone.outcome !== 'unknown' && healthyAt(alone.sentAt) === 1,
      'No eviction was answered while the budget had no room.',
    );
    assertAt(
      { lane: pod.lane, from: alone.sentAt },
      alone.outcome === 'refused',
      'The last healthy pod was evicted, against its budget.',
    );
    premise(
      withSpare && withSpare.outcome !== 'unknown' && healthyAt(withSpare.sentAt) === 2,
      'No eviction was answered while the budget had room.',
    );
    assertAt(
      { lane: pod.lane, from: withSpare.sentAt },
      withSpare.outcome === 'done',
      'The eviction was refused although the budget had room.',
    );
    expect(pod.life()).to.have.receivedTerm();
    expect(pod.life()).to.have.livedAfterTerm(periodMs, periodMs);
    return 'Refused while the budget had no room, then allowed.';
  },
);
