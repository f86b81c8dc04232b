import { expect } from 'chai';
import fc from 'fast-check';
import { describe, it } from 'mocha';
import { joinSharing, schedule } from '../../../helpers/run/scheduler.js';

const nodes = ['a', 'b', 'c'];
const job = fc.record({
  exclusive: fc.constantFrom(undefined, undefined, 'node', 'cluster', 'last'),
  nodes: fc.subarray(nodes, { minLength: 1 }),
  seconds: fc.integer({ min: 1, max: 90 }),
  pods: fc.integer({ min: 0, max: 12 }),
});
const limits = fc.record({
  concurrency: fc.integer({ min: 1, max: 20 }),
  podsPerNode: fc.integer({ min: 5, max: 30 }),
  disruptAlone: fc.boolean(),
  mostPods: fc.option(fc.integer({ min: 12, max: 40 }), { nil: undefined }),
});
const roomy = { concurrency: 64, podsPerNode: 50, disruptAlone: false };
const needsCluster = ({ exclusive }) => exclusive === 'cluster' || exclusive === 'last';

/** Runs the schedule on a clock of its own, and gives each job's start with what was running then. */
async function simulate(jobs, limit, onStart = () => undefined, signal = new AbortController().signal) {
  const [starts, running] = [[], new Set()];
  let [now, finished] = [0, false];
  const work = (started, node, neighbours) =>
    new Promise((end) => {
      const turn = { job: started, node, at: now, endsAt: now + started.seconds, end };
      starts.push({ ...turn, neighbours: neighbours(), beside: [...running] });
      running.add(turn);
      onStart();
    });
  const all = schedule(jobs, limit, signal, work).finally(() => (finished = true));
  for (await new Promise(setImmediate); !finished; await new Promise(setImmediate)) {
    const [next] = [...running].sort((a, b) => a.endsAt - b.endsAt);
    now = next.endsAt;
    running.delete(next);
    next.end();
  }
  await all;
  return { starts, now };
}

describe('the scheduler', () => {
  it('runs every job once, where it can run, and never against what a job must have to itself', () =>
    fc.assert(
      fc.asyncProperty(fc.array(job, { maxLength: 25 }), limits, async (jobs, limit) => {
        const { starts } = await simulate(jobs, limit);
        expect(starts.map((start) => start.job)).to.have.members(jobs);
        starts.forEach(({ job: started, node, beside }, index) => {
          const here = beside.filter((other) => other.node === node).map((other) => other.job);
          expect(started.nodes).to.include(node);
          expect(beside.length).to.be.below(limit.concurrency);
          expect(beside.reduce((pods, other) => pods + other.job.pods, started.pods)).to.be.at.most(
            limit.mostPods ?? Infinity,
          );
          expect(beside.some((other) => needsCluster(other.job))).to.equal(false);
          expect(here.some(({ exclusive }) => exclusive)).to.equal(false);
          if (needsCluster(started)) expect(beside).to.have.length(0);
          if (started.exclusive) expect(here).to.have.length(0);
          if (limit.disruptAlone && beside.length > 0)
            expect([started, ...beside.map((other) => other.job)].some(({ exclusive }) => exclusive)).to.equal(false);
          if (here.length > 0)
            expect(here.reduce((pods, other) => pods + other.pods, started.pods)).to.be.at.most(limit.podsPerNode);
          if (started.exclusive === 'last')
            expect(starts.slice(index).every((later) => later.job.exclusive === 'last')).to.equal(true);
        });
      }),
      { seed: 1, numRuns: 300 },
    ));

  it('overlaps jobs that share, so that together they take as long as the longest', async () => {
    const jobs = [10, 40, 20, 30].map((seconds) => ({ nodes, seconds, pods: 1 }));
    expect((await simulate(jobs, roomy)).now).to.equal(40);
    expect(
      (await simulate(jobs, { ...roomy, concurrency: 1 })).starts.map(({ job: { seconds } }) => seconds),
    ).to.deep.equal([40, 30, 20, 10]);
  });

  it('gives one of two workers to exclusive jobs while the other is shared, and then both', async () => {
    const two = { nodes: ['a', 'b'], pods: 1 };
    const jobs = [{ ...two, seconds: 30 }, ...[1, 2, 3].map(() => ({ ...two, seconds: 30, exclusive: 'node' }))];
    expect((await simulate(jobs, roomy)).now).to.equal(60);
  });

  it('gives two of three workers to exclusive jobs while the third is shared', async () => {
    const jobs = [
      { nodes, pods: 1, seconds: 30 },
      ...[1, 2].map(() => ({ nodes, pods: 1, seconds: 30, exclusive: 'node' })),
    ];
    expect((await simulate(jobs, roomy)).now).to.equal(30);
  });

  it('lets no smaller job take the room that a large one waits for', async () => {
    const jobs = [
      [40, 6],
      [30, 9],
      [20, 1],
    ].map(([seconds, pods]) => ({ nodes: ['a'], seconds, pods }));
    const { starts } = await simulate(jobs, { ...roomy, podsPerNode: 10 });
    expect(starts.map(({ job: { seconds }, at }) => [seconds, at])).to.deep.equal([
      [40, 0],
      [30, 40],
      [20, 40],
    ]);
  });

  describe('with a job that sets up early', () => {
    const early = { nodes, pods: 10, seconds: 40, exclusive: 'cluster', setsUpEarly: true };
    const others = [
      { nodes, pods: 2, seconds: 80, exclusive: 'node' },
      { nodes: ['a'], pods: 3, seconds: 70 },
      { nodes: ['a'], pods: 30, seconds: 50 },
    ];
    const startOf = async (job, limit) => (await simulate([job, ...others], limit)).starts.at(-1);

    it('starts it once the others are winding down, off the node that one holds, and tells it of them', async () => {
      const { at, node, neighbours } = await startOf(early, roomy);
      expect({ at, node }).to.deep.equal({ at: 50, node: 'b' });
      expect(neighbours).to.have.deep.members([
        { node: 'c', holdsNode: true },
        { node: 'a', holdsNode: false },
      ]);
    });

    it('starts it alone where nodes are disrupted alone', async () => {
      expect((await startOf(early, { ...roomy, disruptAlone: true })).beside).to.deep.equal([]);
    });

    it('does not tell a job on its node that it holds that node, since each would wait for the other', async () => {
      const [sharing, seen] = [{ nodes: ['a'], pods: 1, seconds: 70 }, []];
      const work = async (started, _node, neighbours) => {
        await new Promise(setImmediate);
        if (started === sharing) seen.push(...neighbours());
      };
      await schedule([sharing, { ...early, nodes: ['a'] }], roomy, new AbortController().signal, work);
      expect(seen).to.deep.equal([{ node: 'a', holdsNode: false }]);
    });

    it('starts nothing beside it', async () => {
      const next = { nodes, pods: 1, seconds: 10, exclusive: 'cluster', setsUpEarly: true };
      const { starts } = await simulate([early, next, ...others], roomy);
      expect(starts.at(-1)).to.deep.include({ job: next, beside: [] });
    });
  });

  it("joins the jobs of a repeat that share the control plane's reboot, and places them as the longest", () => {
    const shared = { exclusive: 'cluster', shares: 'control-plane-reboot', repeat: 1 };
    const update = { ...shared, nodes: ['control'], pods: 0, seconds: 40 };
    const rolling = { ...shared, nodes, pods: 10, seconds: 80, setsUpEarly: true };
    const joined = joinSharing([update, rolling, { ...update, repeat: 2 }], 64);
    expect(joined).to.have.length(2);
    expect(joined[0]).to.deep.include({ members: [update, rolling], nodes, setsUpEarly: true });
  });

  it('joins only jobs that share one disruption, repeat and set of nodes, and loses none', () => {
    const sharing = fc.record({
      shares: fc.constantFrom(undefined, 'reboot', 'kubelet-restart'),
      repeat: fc.constantFrom(1, 2),
    });
    const drawn = fc.array(
      fc.tuple(job, sharing).map(([one, more]) => ({ ...one, ...more })),
      { maxLength: 40, size: 'max' },
    );
    const joinsAlike = (jobs, most) => {
      const joined = joinSharing(jobs, most);
      expect(joined.flatMap(({ members }) => members)).to.have.members(jobs);
      for (const { members, exclusive, nodes: where } of joined) {
        const [{ shares, repeat }] = members;
        expect(members.length).to.be.at.most(shares && exclusive === 'node' ? most : 1);
        for (const member of members) expect(member).to.deep.include({ shares, repeat, exclusive, nodes: where });
      }
    };
    fc.assert(fc.property(drawn, fc.integer({ min: 1, max: 4 }), joinsAlike), { seed: 1, numRuns: 200 });
    const three = [20, 30, 10].map((seconds) => ({
      nodes,
      pods: 2,
      seconds,
      exclusive: 'node',
      shares: 'reboot',
      repeat: 1,
    }));
    expect(joinSharing(three, 64)).to.deep.equal([
      { exclusive: 'node', setsUpEarly: undefined, nodes, members: three, pods: 6, seconds: 30 },
    ]);
    expect(joinSharing(three, 64, 5).map(({ pods }) => pods)).to.deep.equal([4, 2]);
  });

  it('starts nothing once it is interrupted', async () => {
    const interrupt = new AbortController();
    const jobs = [1, 2, 3].map(() => ({ nodes, seconds: 5, pods: 1, exclusive: 'cluster' }));
    expect((await simulate(jobs, roomy, () => interrupt.abort(), interrupt.signal)).starts).to.have.length(1);
  });
});
