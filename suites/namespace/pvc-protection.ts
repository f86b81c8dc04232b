import { assertAt, expect, podOf, premise, rules, scenario, tolerances } from '../../helpers/scenario/index.js';
import { docs } from '../sources.js';
import { sayIfLocal } from '../volumes.js';

export default scenario(
  'delete a claim that a pod is using',
  { needs: ['storage'], seconds: 25, creates: 'a claim and its volume' },
  async ({ witness, volumes }) => {
    const claim = await volumes.claim();
    const pod = await witness.start({ claim: claim.name });
    await claim.delete();
    await pod.lifeAfter(6);
    await pod.delete();
    const life = await pod.lifeOnceDead();
    await claim.gone(life.lastSeen);
  },
).check(
  'namespace.pvc-protection',
  'A PersistentVolumeClaim that is deleted while in use stays until its pod has gone, and then goes.',
  {
    basis: 'P',
    source: docs('concepts/storage/persistent-volumes/#storage-object-in-use-protection'),
    consequence: 'A volume is reclaimed under a running pod.',
  },
  (_, history) => {
    const [life, claim] = [podOf(history).life(), history.name('data')];
    premise(
      rules.deleteOf(history, 'PersistentVolumeClaim', claim).at < life.lastSeen - 2 * tolerances.clocks.ms,
      'The pod was not running when the claim was deleted.',
    );
    const goneAt = history.seen('PersistentVolumeClaim', claim).find(({ gone }) => gone)?.at ?? Infinity;
    assertAt(
      { lane: `volume/${history.short(claim)}`, from: goneAt, to: life.lastSeen },
      goneAt >= life.lastSeen - tolerances.clocks.ms,
      'The claim went while its pod was still running.',
    );
    const gone = rules.claimGoes(history, claim, life.lastSeen);
    expect(gone).to.have.happened();
    sayIfLocal(history, 'data');
    return expect(rules.outlived(gone, life, 'The claim')).to.have.held();
  },
);
