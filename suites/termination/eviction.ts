import { assert, expect, scenario, seconds } from '../../helpers/scenario/index.js';
import { docs } from '../../helpers/scenario/sources.js';

const graceSeconds = 12;

export default scenario(
  'evict a pod that a disruption budget covers',
  { seconds: 30, pods: 2 },
  async ({ witness, disruptionBudget, label }) => {
    const pod = await witness.start({ onTerm: 'linger', graceSeconds, labels: label });
    const budget = await disruptionBudget(label);
    await budget.counts(1);
    if (await pod.evict()) return { evictedAlone: true, evictedWithSpare: false, life: await pod.lifeOnceStarted() };

    await witness.start({ name: 'spare', labels: label });
    await budget.counts(2);
    const evictedWithSpare = await pod.evict();
    return {
      evictedAlone: false,
      evictedWithSpare,
      life: await (evictedWithSpare ? pod.lifeOnceDead() : pod.lifeOnceStarted()),
    };
  },
).check(
  'termination.eviction',
  'The Eviction API honours the period and a disruption budget.',
  {
    basis: 'P',
    source: docs('concepts/scheduling-eviction/api-eviction/#how-api-initiated-eviction-works'),
    consequence: 'A drain takes down the last replica, or cuts its period short.',
  },
  ({ evictedAlone, evictedWithSpare, life }) => {
    assert(!evictedAlone, 'The last healthy pod was evicted, against its budget.');
    assert(evictedWithSpare, 'The eviction was refused although the budget had room.');
    expect(life).to.have.receivedTerm();
    expect(life).to.have.livedAfterTerm(seconds(graceSeconds), seconds(graceSeconds));
    return 'Refused while the budget had no room, then allowed.';
  },
);
