import { expect, notChecked, podOf, premise, rules, scenario } from '../../helpers/scenario/index.js';
import { cniSpec } from '../sources.js';

export default scenario(
  "fail a pod's DEL for a while",
  { needs: ['cni'], disrupts: ['files'], seconds: 25 },
  async ({ witness, recordCni, after }) => {
    const cni = await recordCni();
    const pod = await witness.start();
    await cni.stage([['pod', 'del-refused']]);
    await pod.delete();
    await cni.until('pod', 'a DEL to fail', (calls) => calls.some(({ origin }) => origin === 'staged'));
    // Long enough to use up any retry that the runtime makes at once.
    await after(3000);
    await cni.stage([]);
    await cni.tornDown(pod);
  },
).check(
  'teardown.del-retried',
  "A CNI DEL that fails for a while is retried until the pod's address is free.",
  {
    basis: 'P',
    source: cniSpec('lifecycle--ordering'),
    consequence: 'Every pod deleted while the plugin restarts leaks its address.',
  },
  (_, history) => {
    const pod = podOf(history);
    const calls = rules.cniCalls(history, pod.name);
    const failures = calls.filter(({ origin }) => origin === 'staged').length;
    premise(failures > 0, 'No DEL was made to fail.');
    expect(rules.tornDown(pod)).to.have.happened();
    rules.hiddenByDelegation(history).forEach(notChecked);
    if (calls.every(({ lease }) => lease === 'unknown'))
      notChecked("That the address is free, since this plugin's leases cannot be read.");
    return `A DEL succeeded after ${failures} that failed.`;
  },
);
