import { expect, podOf, premise, rules, scenario } from '../../helpers/scenario/index.js';
import { csiSpec } from '../sources.js';
import { expectUndone, wasCalled } from '../volumes.js';

export default scenario(
  'delete in turn two pods that share a CSI volume',
  { needs: ['csi'], disrupts: ['files'], seconds: 40, pods: 3, creates: 'a CSI driver, a claim and its volume' },
  async ({ witness, csiDriver }) => {
    const csi = await csiDriver();
    const claim = await csi.claim();
    const [first, second] = await Promise.all([
      witness.start({ name: 'first', claim: claim.name }),
      witness.start({
        name: 'second',
        claim: claim.name,
        onTerm: 'linger',
        graceSeconds: 6,
        others: [{ name: 'quick' }],
      }),
    ]);
    await claim.lookAtMounts();
    await first.remove();
    await second.delete();
    await Promise.all([second.lifeOnceDead(), second.gone()]);
    await csi.undone(claim);
  },
)
  .check(
    'volume.after-exit',
    'A volume is unpublished only after the last process of its pod has exited.',
    { basis: 'P', source: csiSpec('nodeunpublishvolume'), consequence: 'What an app writes as it shuts down is lost.' },
    (_, history) => {
      const pod = podOf(history, 'second');
      const [slow, quick] = [pod.life(), pod.life('quick')];
      premise(quick.death !== undefined && quick.death < slow.lastSeen, 'No container outlived another.');
      expect(rules.calledAfterExit(pod, slow, history.name('data'), 'unpublish')).to.have.held();
    },
  )
  .check(
    'volume.shared-stage',
    'A volume that two pods share is unstaged only after both have gone.',
    {
      basis: 'P',
      source: csiSpec('nodeunstagevolume'),
      consequence: "One pod's end takes the disk from under another.",
    },
    (_, history) => {
      const [first, second, volume] = [podOf(history, 'first'), podOf(history, 'second'), history.name('data')];
      premise(
        first.gone && second.life().start < first.life().lastSeen && first.gone.at < second.life().lastSeen,
        'One pod did not go while the other was using the volume.',
      );
      expect(rules.calledAfterExit(second, second.life(), volume, 'unstage')).to.have.held();
      expect(rules.callsInOrder(history, volume)).to.have.held();
    },
  )
  .check(
    'volume.single-effective',
    'Every publish and stage of a CSI volume is undone, in order, and nothing stays mounted.',
    {
      basis: 'P',
      source: csiSpec('volume-lifecycle'),
      consequence: 'A disk stays mounted on a node, and no other can have it.',
    },
    (_, history) => {
      premise(wasCalled(history, 'data', 'publish', 'done'), 'The volume was never published.');
      const { staged = [], published = [] } = history.snapshots('csi-volume')[0]?.shows ?? {};
      premise(
        staged.length > 0 && published.length > 1,
        "The volume's mounts were not found on the node while it was in use.",
      );
      expectUndone(history, 'data');
    },
  );
