import { expect } from 'chai';
import fc from 'fast-check';
import { describe, it } from 'mocha';
import { becomeSoleDisrupter, ownerAnnotations } from '../../../helpers/run/ownership.js';

describe('runs that want to disrupt one cluster', () => {
  /** Each request takes effect when the scheduler lets it. Gives the names of those that went on. */
  async function race(scheduler, names, earlier = {}) {
    const namespaces = new Map(Object.entries(earlier));
    const later = (effect) => scheduler.schedule(Promise.resolve()).then(effect);
    const listed = () => [...namespaces].map(([name, annotations]) => ({ metadata: { name, annotations } }));
    const kube = {
      list: () => later(listed),
      patch: ({ metadata: { name } }, { metadata }) =>
        later(() => namespaces.set(name, { ...namespaces.get(name), ...metadata.annotations })),
    };
    const start = async (name) => {
      await later(() => namespaces.set(name, ownerAnnotations(true)));
      return becomeSoleDisrupter(kube, name, new AbortController().signal).then(
        () => name,
        (error) => (expect(error.message).to.match(/^Another run, \w+, is disrupting/), []),
      );
    };
    return (await scheduler.waitFor(Promise.all(names.map(start)))).flat();
  }

  it('leave exactly one, in whatever order their requests land', async () => {
    const schedulers = fc.sample(fc.scheduler(), { numRuns: 200, seed: 20 });
    const races = schedulers.map((scheduler, index) => race(scheduler, ['a', 'b', 'c'].slice(index % 2)));
    const winners = await Promise.all(races);
    expect(winners.filter(({ length }) => length !== 1)).to.deep.equal([]);
    expect(new Set(winners.flat()).size).to.equal(3);
  });

  it('all give way to one that has begun', async () => {
    const [scheduler] = fc.sample(fc.scheduler(), { numRuns: 1, seed: 20 });
    const z = { ...ownerAnnotations(), 'podlife/disrupts': 'true' };
    expect(await race(scheduler, ['a', 'b'], { z })).to.deep.equal([]);
  });
});
