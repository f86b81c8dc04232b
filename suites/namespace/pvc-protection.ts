import { assert, expect, premise, scenario } from '../../helpers/scenario/index.js';
import { docs } from '../../helpers/scenario/sources.js';
import { tolerances } from '../../helpers/scenario/tolerances.js';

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
    return { life, gone: await claim.gone(life.lastSeen), ...claim.fate };
  },
).check(
  'namespace.pvc-protection',
  'A claim in use outlives its deletion, and goes once its pod has.',
  {
    basis: 'P',
    source: docs('concepts/storage/persistent-volumes/#storage-object-in-use-protection'),
    consequence: 'A volume is reclaimed under a running pod.',
  },
  ({ life, gone, deletingAt, goneAt = Infinity }) => {
    premise(
      (deletingAt ?? goneAt) < life.lastSeen - 2 * tolerances.clocks.ms,
      'The pod was not running when the claim was deleted.',
    );
    assert(goneAt >= life.lastSeen - tolerances.clocks.ms, 'The claim went while its pod was still running.');
    expect(gone).to.have.happened();
  },
);
