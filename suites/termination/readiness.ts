import { expect, premise, scenario, timeOf } from '../../helpers/scenario/index.js';
import { kubernetes } from '../../helpers/scenario/sources.js';
import { tolerances } from '../../helpers/scenario/tolerances.js';

export default scenario(
  'delete a pod whose readiness probe fails once it has had TERM',
  { seconds: 80 },
  async ({ witness, service, label }) => {
    // The period outlasts both waits at their longest, so that the pod's death cannot be what turns it unready. The probe
    // fails only after a while, since a kubelet with the bug goes on probing until its next housekeeping.
    const pod = await witness.start({
      onTerm: 'linger',
      graceSeconds: 75,
      ready: 'always',
      unreadySeconds: 8,
      labels: label,
    });
    const endpoints = await service(label);
    await endpoints.listsAsReady(pod.name);
    const { at } = await pod.delete();
    const failingAt = timeOf(await pod.lifeOnce('unready'), 'unready') ?? at;
    const limitMs = tolerances.prompt.ms;
    const [unready, terminating] = await Promise.all([
      pod.turns(
        'unready',
        { measure: 'failing probe to unready', from: failingAt, limitMs },
        () => pod.states().at(-1)?.ready === false,
      ),
      endpoints.listsAsTerminating(pod.name, { from: at, limitMs }),
    ]);
    return { unready, terminating, life: await pod.lifeAfter(2) };
  },
).check(
  'termination.readiness',
  'A draining pod can turn unready while it is still alive, and its endpoint reads terminating.',
  {
    basis: 'P',
    source: kubernetes(110309),
    consequence: 'Load balancers that follow readiness keep sending requests to a pod that has stopped taking them.',
    fixed: { in: ['1.22.11', '1.23.8', '1.24.2', '1.25.0'], link: kubernetes(110309) },
  },
  ({ unready, terminating, life }) => {
    premise(timeOf(life, 'unready') !== undefined, "The pod's probe never failed.");
    premise(life.death === undefined, 'The pod died before its readiness could be judged.');
    expect(terminating).to.have.happened();
    expect(unready).to.have.happened();
  },
);
