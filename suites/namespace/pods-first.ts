import { expect, podOf, premise, rules, scenario, seconds, tolerances } from '../../helpers/scenario/index.js';
import { kep } from '../sources.js';

export default scenario(
  'delete a namespace whose pod uses a ConfigMap',
  { seconds: 30, creates: 'a namespace and a ConfigMap' },
  async ({ witness, namespace }) => {
    const doomed = await namespace();
    const configMap = await doomed.add('config-map');
    const pod = await witness.start({ namespace: doomed.name, configMap, onTerm: 'linger', graceSeconds: 10 });
    await doomed.delete();
    await doomed.configMapGone(configMap);
    await pod.lifeOnceDead();
  },
).check(
  'namespace.pods-first',
  'When a namespace is deleted, its pods go before the objects that they depend on.',
  {
    basis: 'P',
    source: kep('sig-api-machinery/5080-ordered-namespace-deletion'),
    consequence: 'A pod runs on without its configuration, or without the network policy that confined it.',
  },
  (_, history) => {
    const [pod, configMap] = [podOf(history).needsPeriod(seconds(5)), history.name('config-map')];
    const { term, lastSeen } = pod.life();
    const gone = rules.namespaceGoes(history, history.name('doomed'), { configMap });
    expect(gone).to.have.happened();
    premise(
      term !== undefined && lastSeen - term > 2 * tolerances.clocks.ms,
      'The pod did not drain for long enough to show an order.',
    );
    return expect(rules.outlivedByConfigMap(pod, gone, configMap)).to.have.held();
  },
);
