import { expect, podOf, premise, rules, scenario } from '../../helpers/scenario/index.js';
import { csiSpec } from '../sources.js';
import { expectUndone, wasCalled } from '../volumes.js';

/** Long enough for a pod that does not wait to go, and to use up any retry that is made at once. */
const failingMs = { unpublish: 5000, unstage: 2000 };

export default scenario(
  "fail a volume's unpublish and unstage for a while",
  { needs: ['csi'], disrupts: ['files'], seconds: 40, pods: 2, creates: 'a CSI driver, a claim and its volume' },
  async ({ witness, csiDriver, after }) => {
    const csi = await csiDriver();
    const claim = await csi.claim();
    const pod = await witness.start({ claim: claim.name });
    await csi.stage([
      [claim, 'unpublish', 'fail'],
      [claim, 'unstage', 'fail'],
    ]);
    await pod.delete();
    await csi.until(claim, 'unpublish', 'failed');
    await after(failingMs.unpublish);
    await csi.stage([[claim, 'unstage', 'fail']]);
    if (await csi.sees(claim, 'unstage', 'failed')) await after(failingMs.unstage);
    await csi.stage([]);
    await Promise.all([pod.gone(), csi.undone(claim)]);
  },
).check(
  'volume.unpublish-retried',
  'A CSI unpublish or unstage that fails for a while is retried, and the pod stays in the API until its volume is unpublished.',
  {
    basis: 'P',
    source: csiSpec('nodeunpublishvolume-errors'),
    consequence: 'A hiccup of the storage leaves a disk mounted, or lets its next pod start while it still is.',
  },
  (_, history) => {
    const pod = podOf(history);
    premise(wasCalled(history, 'data', 'unpublish', 'failed'), 'No unpublish was made to fail.');
    expectUndone(history, 'data');
    expect(rules.podGoes(pod)).to.have.happened();
    expect(rules.goneAfterUnpublish(pod, history.name('data'))).to.have.held();
    premise(wasCalled(history, 'data', 'unstage', 'failed'), 'No unstage was made to fail.');
    const failures = rules.csiCalls(history, history.name('data')).filter(({ step }) => step === 'failed');
    return `Both succeeded after ${failures.length} calls that failed.`;
  },
);
