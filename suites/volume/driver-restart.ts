import { assertAt, expect, podOf, premise, rules, scenario } from '../../helpers/scenario/index.js';
import { csiSpec } from '../sources.js';
import { expectUndone } from '../volumes.js';

/** For the kubelet to find the driver gone. */
const awayMs = 2000;

export default scenario(
  'crash a CSI driver, and delete a pod while it is away',
  { needs: ['csi'], disrupts: ['files'], seconds: 40, pods: 3, creates: 'a CSI driver, 2 claims and their volumes' },
  async ({ witness, csiDriver, after }) => {
    const csi = await csiDriver();
    const [kept, freed] = await Promise.all([csi.claim({ name: 'kept' }), csi.claim({ name: 'freed' })]);
    const [staying, leaving] = await Promise.all([
      witness.start({ name: 'staying', claim: kept.name }),
      witness.start({ name: 'leaving', claim: freed.name }),
    ]);
    await kept.lookAtMounts();
    leaving.expectTeardownErrors();
    await csi.restart(async () => {
      await leaving.delete();
      await leaving.lifeOnceDead();
      await after(awayMs);
    });
    await Promise.all([leaving.gone(), csi.undone(freed)]);
    await kept.lookAtMounts();
    await staying.lifeAfter(1);
  },
).check(
  'volume.driver-restart',
  'Pods keep their volumes through a restart of the CSI driver, and a pod deleted meanwhile is cleaned up.',
  {
    basis: 'I',
    source: csiSpec('operation'),
    consequence: 'Updating a storage driver breaks the pods that use it, or strands those that are stopping.',
  },
  (_, history) => {
    const [staying, leaving] = [podOf(history, 'staying'), podOf(history, 'leaving')];
    const own = rules.csiCalls(history, history.name('driver'));
    const died = own.find(({ call }) => call === 'die')?.at ?? Infinity;
    const back = own.find(({ call, at }) => call === 'register' && at > died)?.at ?? -Infinity;
    const { death = NaN } = leaving.life();
    premise(died < death && death < back, 'No pod ended while the driver was away.');
    const [before, after] = history.snapshots('csi-volume', history.name('kept'));
    premise(
      before?.shows.published.length && after && after.began > died,
      'The mounts were not looked at before and after.',
    );
    const mountsOf = ({ shows }: typeof before): string[] => [...shows.staged, ...shows.published];
    expect(mountsOf(before).filter((mount) => !mountsOf(after).includes(mount))).to.have.none(
      'A running pod lost mounts',
      { lane: 'volume/kept', from: died, to: after.at },
    );
    assertAt(
      { lane: staying.lane },
      staying.lives().length === 1 && (staying.life().term ?? staying.life().death) === undefined,
      'The pod that stayed was stopped.',
    );
    expect(rules.podGoes(leaving)).to.have.happened();
    expectUndone(history, 'freed');
  },
);
