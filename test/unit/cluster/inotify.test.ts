import { watch } from 'node:fs';
import { tmpdir } from 'node:os';
import { expect } from 'chai';
import fc from 'fast-check';
import { describe, it } from 'mocha';
import { checkInotify, localInotify, parseInotify, roomForPods } from '../../../helpers/cluster/inotify.js';
import { Refusal } from '../../../helpers/support/exit.js';

const three = { controlPlanes: 1, workers: 2 };
const kernel = (limit, used, isCgroupV2 = true, watches = 524_288) => ({
  instances: { limit, used },
  watches: { limit: watches, used: 0 },
  isCgroupV2,
});

function refusalOrAdvice(...args) {
  try {
    return { refused: false, text: checkInotify(...args).join() };
  } catch (error) {
    expect(error).to.be.instanceOf(Refusal);
    return { refused: true, text: error.message };
  }
}

describe("the kernel's inotify allowance", () => {
  it('is read whole or not at all', () => {
    expect(parseInotify('128\n7\n8192\n90\ncgroup2fs')).to.deep.equal({
      instances: { limit: 128, used: 7 },
      watches: { limit: 8192, used: 90 },
      isCgroupV2: true,
    });
    const property = fc.property(fc.array(fc.nat(), { minLength: 4, maxLength: 4 }), fc.nat(4), (numbers, lost) => {
      const lines = [...numbers, 'tmpfs'];
      expect(parseInotify(lines.join('\n')).isCgroupV2).to.equal(false);
      expect(parseInotify(lines.toSpliced(lost, 1).join('\n'))).to.equal(undefined);
    });
    fc.assert(property, { seed: 1 });
  });

  it('counts what root has in use on this machine', async function () {
    if (process.platform !== 'linux' || process.getuid() !== 0) this.skip();
    const watcher = watch(tmpdir());
    const { instances, watches } = await localInotify().finally(() => watcher.close());
    for (const { used, limit } of [instances, watches]) expect(used).to.be.within(1, limit);
  });

  it('holds pods back under the default of 128 on cgroup v2, where each container takes an instance', () => {
    expect(roomForPods(kernel(128, 5), three)).to.equal(12);
    expect(checkInotify(kernel(128, 5), three, 9).join()).to.include('room for 12 pods at once');
    expect(checkInotify(kernel(128, 5, false), three, 9)).to.deep.equal([]);
    expect(checkInotify(kernel(1024, 5), three, 9)).to.deep.equal([]);
  });

  it('refuses with what is in use, what is needed and the setting that is short', () => {
    expect(refusalOrAdvice(kernel(128, 30), three, 9).text).to.match(
      /128 inotify instances, of which 30 are in use, and this run needs 114 for 3 nodes and 9 pods\.\n.*sysctl fs\.inotify\.max_user_instances=512$/,
    );
    expect(refusalOrAdvice(kernel(1024, 0, true, 1024), three, 9).text).to.match(/sysctl \S+watches=524288$/);
  });

  it('refuses exactly when the pods do not fit, and the advice always mends it', () => {
    const kernels = fc.tuple(fc.nat(1500), fc.nat(1500), fc.boolean(), fc.nat(20_000)).map((drawn) => kernel(...drawn));
    const nodes = fc.record({ controlPlanes: fc.nat(3), workers: fc.nat(18) });
    const property = fc.property(kernels, nodes, fc.integer({ min: 1, max: 300 }), (inotify, made, pods) => {
      const { refused, text } = refusalOrAdvice(inotify, made, pods);
      expect(refused).to.equal(roomForPods(inotify, made) < pods);
      const raised = structuredClone(inotify);
      for (const [, resource, limit] of text.matchAll(/max_user_(\w+)=(\d+)/g)) {
        expect(Number(limit)).to.be.above(inotify[resource].limit);
        raised[resource].limit = Number(limit);
      }
      expect(checkInotify(raised, made, pods)).to.deep.equal([]);
    });
    fc.assert(property, { seed: 1, numRuns: 500 });
  });
});
