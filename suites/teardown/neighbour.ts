import { assert, expect, marksOf, premise, scenario, skipUnless } from '../../helpers/scenario/index.js';
import { cniSpec } from '../../helpers/scenario/sources.js';

export default scenario(
  'repeat a DEL once another pod holds the address',
  { needs: ['cni', 'tool:ip'], disrupts: ['files'], seconds: 25, pods: 2 },
  async ({ witness, recordCni, node, urlOf, until }) => {
    const cni = await recordCni();
    const [first, peer] = await Promise.all([
      witness.start({ name: 'first' }),
      witness.start({ name: 'peer', serves: true }),
    ]);
    const { address = '' } = await first.lifeOnceStarted();
    await first.remove();
    await cni.tornDown(first);

    await cni.stage([['heir', { address }]]);
    const heir = await witness.start({ name: 'heir', dials: { peer: await urlOf(peer) } });
    const life = await heir.lifeOnceStarted();
    skipUnless(
      life.address === address,
      'The plugin ignores a request for an address (IP in CNI_ARGS), so none can be reused on purpose.',
    );
    const roundsSince = (from: number): string[] =>
      heir.lives().flatMap((each) =>
        marksOf(each, 'network')
          .filter(({ at }) => at > from)
          .map(({ detail }) => detail),
      );
    await until('the new holder to reach its peer', () => roundsSince(0).includes('ok'));

    const [before = []] = await node.footprints([life]);
    const errors = await cni.repeatDel(first, 'dangling');
    const repeatedAt = Date.now();
    const [after = []] = await node.footprints([life]);
    const round = await until('its next round of traffic', () => roundsSince(repeatedAt)[0]);
    return { before, after, round, errors };
  },
).check(
  'teardown.neighbour-unharmed',
  'A late DEL does not hurt the pod that now holds the address.',
  {
    basis: 'I',
    source: cniSpec('del-remove-container-from-network-or-un-apply-modifications'),
    consequence: 'A healthy pod loses its network, or its address is given out twice.',
  },
  ({ before, after, round, errors }) => {
    premise(before.length > 0, "The new holder's network could not be found on the node.");
    expect(before.filter((thing) => !after.includes(thing))).to.have.none(
      "The late DEL removed part of the new holder's network",
    );
    assert(round === 'ok', `After the late DEL the new holder could not reach: ${round}.`);
    premise(errors.length === 0, `The late DEL did not run to its end: ${errors.join('; ')}`);
    return 'The new holder kept its network, and its traffic flowed.';
  },
);
