import { expect, scenario } from '../../helpers/scenario/index.js';
import { podLifecycle } from '../../helpers/scenario/sources.js';

export default scenario(
  'delete a pod with two sidecars',
  { needs: ['sidecars'], seconds: 20, pods: 2 },
  async ({ witness }) => {
    const init = ['first', 'second'].map((name) => ({ name, sidecar: true, exitSeconds: 2 }));
    const pod = await witness.start({ exitSeconds: 3, graceSeconds: 60, init });
    await Promise.all([pod.lifeOnceStarted('first'), pod.lifeOnceStarted('second')]);
    await pod.delete();
    return {
      main: await pod.lifeOnceDead(),
      second: await pod.lifeOnceDead('second'),
      first: await pod.lifeOnceDead('first'),
    };
  },
).check(
  'termination.sidecar-order',
  'Sidecars stop after the main containers, in reverse order.',
  {
    basis: 'P',
    source: podLifecycle('termination-with-sidecars'),
    consequence: 'The app loses its proxy or its log shipper while it is still draining.',
  },
  ({ main, second, first }) => {
    expect(second).to.have.receivedTermAfter({ at: main.death, name: "app's exit" });
    expect(first).to.have.receivedTermAfter({ at: second.death, name: "later sidecar's exit" });
  },
);
