import {
  type History,
  type Life,
  type Waited,
  expect,
  podOf,
  premise,
  rules,
  scenario,
  seconds,
} from '../../helpers/scenario/index.js';
import { kubernetes } from '../sources.js';

const names = ['edited', 'restored'];
const steadyMs = seconds(8);

function lastStarts(history: History, name: string): Waited & { life?: Life } {
  const write = history.done('write-manifest').findLast(({ pod }) => pod === podOf(history, name).name);
  premise(write, `No manifest of ${name} was written.`);
  return rules.podStarts(podOf(history, name, write.version), write);
}

export default scenario(
  'edit a manifest rapidly, and remove and restore another',
  { needs: ['static-pods'], disrupts: ['files'], seconds: 35, pods: 4 },
  async ({ node, sweep, after, watchFor }) => {
    const change = async (name: string): Promise<void> => {
      let pod = await node.staticPod({ name, version: 'v0', exitSeconds: 2, graceSeconds: 5 });
      if (name === 'restored') {
        await pod.remove();
        await pod.lifeOnce('term');
        await pod.write();
      } else {
        for (const [edit, pause] of sweep(4, 800).entries()) {
          pod = await pod.replaceWith({ version: `v${edit + 1}` });
          await after(pause);
        }
      }
      const { at } = await watchFor((history) => lastStarts(history, name));
      if (at !== undefined) await pod.lifeAfter(steadyMs / 1000 + 1);
      await pod.livesOfAllVersions();
    };
    await Promise.all(names.map(change));
  },
).check(
  'static.converges',
  "After a static pod's manifest is edited rapidly, or removed and restored, its last version runs, once.",
  {
    basis: 'P',
    source: kubernetes(107733),
    consequence: 'A control-plane component stays down, or runs twice, until someone restarts the kubelet.',
  },
  (_, history) => {
    for (const name of names) {
      const { life: last, ...started } = lastStarts(history, name);
      expect(started).to.have.happened();
      premise(last, `The last manifest of ${name} did not run.`);
      const others = podOf(history, name)
        .lives()
        .filter(({ start }) => start !== last.start);
      const wrong = [
        ...(last.death === undefined ? [] : [{ lane: last.lane, from: last.death, fault: 'did not stay up' }]),
        ...others
          .filter(({ lastSeen }) => lastSeen > last.start + steadyMs)
          .map(({ lane, lastSeen }) => ({ lane, from: last.start, to: lastSeen, fault: 'is running too' })),
      ];
      expect(wrong.map(({ lane, fault }) => `${lane} ${fault}`)).to.have.none(
        'The kubelet did not settle on the last manifest',
        ...wrong,
      );
      premise(last.lastSeen > last.start + steadyMs, `${last.lane} was not watched for long enough.`);
      premise(
        others.every(({ death }) => death !== undefined),
        `An earlier version of ${name} was not seen to end.`,
      );
    }
  },
);
