import { expectSigned } from '../../helpers/scenario/assertions.js';
import { expect, premise, scenario } from '../../helpers/scenario/index.js';
import { containerd } from '../../helpers/scenario/sources.js';

export default scenario(
  'fail an ADD half-way',
  { needs: ['cni'], disrupts: ['files'], seconds: 80, pods: 2 },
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
    const from = Date.now();
    await Promise.all([add.remove(), both.remove()]);
    const [addUndone, bothUndone] = await Promise.all([cni.tornDown(add, from), cni.tornDown(both, from)]);
    return { addUndone, bothUndone, calls: [...(await cni.callsOf(add)), ...(await cni.callsOf(both))] };
  },
).check(
  'teardown.failed-add',
  'A half-finished ADD is undone.',
  {
    basis: 'P',
    source: containerd(12130),
    consequence: 'While a plugin is unwell, every attempt to start a pod leaks an address.',
  },
  ({ addUndone, bothUndone, calls }) => {
    const refused = calls
      .filter(({ origin, command }) => origin === 'staged' && command === 'DEL')
      .map(({ sandbox }) => sandbox);
    premise(refused.length > 0, 'No DEL was made to fail.');
    expect(addUndone).to.have.happened();
    const retried = calls.some(
      ({ sandbox, command, origin }) => refused.includes(sandbox) && command === 'DEL' && origin === 'runtime',
    );
    expectSigned(
      bothUndone,
      !retried && 'ADD and its clean-up DEL both failed, and the runtime never sent another DEL',
    ).to.have.happened();
  },
);
