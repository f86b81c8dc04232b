import { expect, scenario } from '../../helpers/scenario/index.js';
import { kubernetes } from '../../helpers/scenario/sources.js';

export default scenario(
  'edit a manifest rapidly, and remove and restore another',
  { needs: ['static-pods'], disrupts: ['files'], seconds: 35, pods: 4 },
  ({ node, sweep, after }) =>
    Promise.all(
      ['edited', 'restored'].map(async (name) => {
        let pod = await node.staticPod({ name, version: 'v0', exitSeconds: 2, graceSeconds: 5 });
        const from = Date.now();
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
        const { started, life } = await pod.runs(from);
        if (life) await pod.lifeAfter(8);
        return { started, last: life?.start, lives: await pod.livesOfAllVersions() };
      }),
    ),
).check(
  'static.converges',
  'After rapid edits, or removal and restoration, the last manifest runs, once.',
  {
    basis: 'P',
    source: kubernetes(107733),
    consequence: 'A control-plane component stays down, or runs twice, until someone restarts the kubelet.',
  },
  (pods) => {
    for (const { started, last = 0, lives } of pods) {
      expect(started).to.have.happened();
      const wrong = lives.flatMap(({ lane, start, death }) => {
        if (start === last) return death === undefined ? [] : `${lane} did not stay up`;
        return death === undefined ? `${lane} is running too` : [];
      });
      expect(wrong).to.have.none('The kubelet did not settle on the last manifest');
    }
  },
);
