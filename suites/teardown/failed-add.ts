import { expect, expectSigned, notChecked, podOf, premise, rules, scenario } from '../../helpers/scenario/index.js';
import { containerd } from '../sources.js';

export default scenario(
  'fail an ADD half-way',
  { needs: ['cni'], disrupts: ['files'], seconds: 95, pods: 2 },
  async ({ witness, recordCni }) => {
    const cni = await recordCni();
    await cni.stage([
      ['add', 'add-half-done'],
      ['both', 'add-half-done'],
      ['both', 'del-refused'],
    ]);
    const [add, both] = await Promise.all([witness.create({ name: 'add' }), witness.create({ name: 'both' })]);
    await cni.until('add', 'an ADD to fail', (calls) => calls.some(({ origin }) => origin === 'staged'));
    await cni.until('both', 'an ADD and its DEL to fail', (calls) =>
      calls.some(({ origin, command }) => origin === 'staged' && command === 'DEL'),
    );
    await cni.stage([]);
    await Promise.all([add.remove(), both.remove()]);
    await Promise.all([cni.tornDown(add), cni.tornDown(both)]);
  },
).check(
  'teardown.failed-add',
  'A CNI ADD that fails half-way is undone by a DEL.',
  {
    basis: 'P',
    source: containerd(12130),
    consequence: 'While a plugin is unwell, every attempt to start a pod leaks an address.',
  },
  (_, history) => {
    const calls = rules.cniCalls(history, history.name(''));
    const refused = calls
      .filter(({ origin, command }) => origin === 'staged' && command === 'DEL')
      .map(({ sandbox }) => sandbox);
    premise(refused.length > 0, 'No DEL was made to fail.');
    premise(
      rules.cniCalls(history, history.name('add')).some(({ origin }) => origin === 'staged'),
      'No ADD was made to fail.',
    );
    premise(history.done('fail-cni').at(-1)?.faults.length === 0, 'The plugin was never let work again.');
    expect(rules.tornDown(podOf(history, 'add'))).to.have.happened();
    const retried = calls.some(
      ({ sandbox, command, origin }) => refused.includes(sandbox) && command === 'DEL' && origin === 'runtime',
    );
    const signature = !retried && 'ADD and its clean-up DEL both failed, and the runtime never sent another DEL';
    expectSigned(rules.tornDown(podOf(history, 'both')), signature).to.have.happened();
    rules.hiddenByDelegation(history).forEach(notChecked);
    if (calls.every(({ lease }) => lease === 'unknown'))
      notChecked("That the address is free, since this plugin's leases cannot be read.");
  },
);
