import {
  type Life,
  assertAt,
  expect,
  marksOf,
  notChecked,
  podOf,
  premise,
  rules,
  scenario,
  skipUnless,
} from '../../helpers/scenario/index.js';
import { cniSpec } from '../sources.js';

/** Each distinct outcome of the rounds of traffic since `from`. A life keeps only the first and latest of each. */
function roundsSince(life: Life | undefined, from: number): string[] {
  return (life ? marksOf(life, 'network') : []).filter(({ at }) => at > from).map(({ detail }) => detail);
}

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
    await until('the new holder to reach its peer', () => roundsSince(heir.lives()[0], 0).includes('ok'));

    await node.footprints([life]);
    await cni.repeatDel(first, 'dangling');
    const repeatedAt = Date.now();
    await node.footprints([life]);
    await until('its next round of traffic', () => roundsSince(heir.lives()[0], repeatedAt)[0]);
  },
).check(
  'teardown.neighbour-unharmed',
  'A late CNI DEL for a dead pod does not hurt the pod that now holds its address.',
  {
    basis: 'I',
    source: cniSpec('del-remove-container-from-network-or-un-apply-modifications'),
    consequence: 'A healthy pod loses its network, or its address is given out twice.',
  },
  (_, history) => {
    const life = podOf(history, 'heir').life();
    const [repeat] = history.done('repeat-del');
    premise(life.address === podOf(history, 'first').life().address, 'The new pod was given another address.');
    const looks = history.snapshots('network').map(({ shows }) => shows);
    const [before = [], after] = looks.map(({ things }) => rules.footprintOf(life, things));
    premise(repeat && after && before.length > 0, "The new holder's network could not be found on the node.");
    expect(before.filter((thing) => !after.includes(thing))).to.have.none(
      "The late DEL removed part of the new holder's network",
      { lane: life.lane, from: repeat.at },
    );
    const rounds = roundsSince(life, repeat.at);
    const failed = rounds.find((round) => round !== 'ok');
    premise(
      failed === undefined || life.stalls.every(({ to }) => to < repeat.earliest),
      'The machine stalled after the late DEL.',
    );
    assertAt(
      { lane: life.lane, from: repeat.at, to: life.lastSeen },
      failed === undefined,
      `After the late DEL the new holder could not reach: ${failed ?? ''}.`,
    );
    rules.needsRealPlugin(history);
    premise(rounds.length > 0, 'The new holder sent no traffic after the late DEL.');
    premise(
      repeat.answer.errors.length === 0,
      `The late DEL did not run to its end: ${repeat.answer.errors.join('; ')}`,
    );
    premise(rules.replayed(history, repeat), 'The late DEL did not reach every plugin.');
    if (looks[0]?.leases === 'unreadable')
      notChecked("That the new holder keeps its lease, since this plugin's leases cannot be read.");
    return 'The new holder kept its network, and its traffic flowed.';
  },
);
