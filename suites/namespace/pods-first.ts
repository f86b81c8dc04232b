import { assert, expect, formatSeconds, premise, scenario } from '../../helpers/scenario/index.js';
import { kep } from '../../helpers/scenario/sources.js';
import { tolerances } from '../../helpers/scenario/tolerances.js';

const graceSeconds = 10;

export default scenario(
  'delete a namespace whose pod uses a ConfigMap',
  { seconds: 30, creates: 'a namespace and a ConfigMap' },
  async ({ witness, namespace }) => {
    const doomed = await namespace();
    const configMap = await doomed.add('config-map');
    const pod = await witness.start({ namespace: doomed.name, configMap, onTerm: 'linger', graceSeconds });
    await doomed.delete();
    const configMapGone = await doomed.configMapGone(configMap, graceSeconds);
    return { configMapGone, life: await pod.lifeOnceDead() };
  },
).check(
  'namespace.pods-first',
  'Pods go before the objects that they depend on.',
  {
    basis: 'P',
    source: kep('sig-api-machinery/5080-ordered-namespace-deletion'),
    consequence: 'A pod runs on without its configuration, or without the network policy that confined it.',
  },
  ({ configMapGone, life }) => {
    expect(configMapGone).to.have.happened();
    premise(
      life.term !== undefined && life.death !== undefined && life.death - life.term > 2 * tolerances.clocks.ms,
      'The pod did not drain for long enough to show an order.',
    );
    const afterDeath = (configMapGone.at ?? 0) - life.death;
    assert(
      afterDeath >= -tolerances.clocks.ms,
      `The ConfigMap was deleted ${formatSeconds(-afterDeath)} before the pod died (allowed: only after it).`,
    );
    return `The ConfigMap went ${formatSeconds(afterDeath)} after the pod died (allowed: only after it).`;
  },
);
