import {
  type History,
  type Waited,
  expect,
  podOf,
  premise,
  rules,
  scenario,
  tolerances,
} from '../../helpers/scenario/index.js';
import { kubernetes } from '../sources.js';

/** The limit is inside the time after which the node would be marked NotReady. */
function startsCutOff(history: History): Waited {
  const edit = history.done('write-manifest').at(-1);
  premise(edit?.version === 'new', 'The manifest was not replaced.');
  const timing = { limitMs: tolerances.prompt.ms, during: ' while its node could not reach the API' };
  return rules.podStarts(podOf(history, 'pod', 'new'), edit, timing);
}

export default scenario(
  'replace a static pod while its node cannot reach the API',
  { needs: ['static-pods', 'tool:iptables'], disrupts: ['files', 'restart'], seconds: 16 },
  async ({ node, watchFor }) => {
    const old = await node.staticPod({ version: 'old' });
    await old.ready();
    const reconnect = await node.cutOffFromApi();
    await old.replaceWith({ version: 'new' });
    const { at } = await watchFor(startsCutOff);
    if (at !== undefined) await old.lifeOnceDead();
    await reconnect();
  },
).check(
  'static.api-down',
  "A change to a static pod's manifest takes effect even while the API server is unreachable.",
  {
    basis: 'I',
    source: kubernetes(112814),
    consequence: 'A broken kube-apiserver cannot be repaired by mending its manifest.',
  },
  (_, history) => {
    const started = startsCutOff(history);
    const [block] = history.done('block-api');
    premise(block && block.at <= started.from, 'The node was not cut off when its manifest changed.');
    expect(started).to.have.happened();
    premise((started.at ?? Infinity) < (block.undoneAt ?? Infinity), 'The node reached the API again too soon.');
    const old = podOf(history, 'pod', 'old');
    // A kubelet that can reach the API deletes the mirror of a manifest that has changed.
    premise(
      !old.seen.some(({ at, deleting, gone }) => (deleting ?? gone) && at < (started.at ?? Infinity)),
      'The mirror pod was deleted, so the node still reached the API.',
    );
    expect(old.life()).to.have.lived({ at: started.at, name: "new pod's start" }, { atMost: old.periodMs });
    return 'It took effect with the API still unreachable.';
  },
);
