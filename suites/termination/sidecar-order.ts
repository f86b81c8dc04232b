import { expect, podOf, scenario, seconds } from '../../helpers/scenario/index.js';
import { podLifecycle } from '../sources.js';

export default scenario(
  'delete a pod with two sidecars',
  { needs: ['sidecars'], seconds: 20, pods: 2 },
  async ({ witness }) => {
    const init = ['first', 'second'].map((name) => ({ name, sidecar: true, exitSeconds: 2 }));
    const pod = await witness.start({ exitSeconds: 3, graceSeconds: 60, init });
    await Promise.all([pod.lifeOnceStarted('first'), pod.lifeOnceStarted('second')]);
    await pod.delete();
    await Promise.all(['main', 'second', 'first'].map((name) => pod.lifeOnceDead(name)));
  },
).check(
  'termination.sidecar-order',
  "A deleted pod's sidecars stop after its main containers, in reverse order of starting.",
  {
    basis: 'P',
    source: podLifecycle('termination-with-sidecars'),
    consequence: 'The app loses its proxy or its log shipper while it is still draining.',
  },
  (_, history) => {
    // When the period ends, every container that is left is stopped at once.
    const pod = podOf(history).needsPeriod(seconds(30));
    expect(pod.life('second')).to.have.receivedTermAfter({ at: pod.life().death, name: "app's exit" });
    expect(pod.life('first')).to.have.receivedTermAfter({ at: pod.life('second').death, name: "later sidecar's exit" });
  },
);
