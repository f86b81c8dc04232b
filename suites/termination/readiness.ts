import {
  type PodHistory,
  type Waited,
  expect,
  podOf,
  premise,
  rules,
  scenario,
  seconds,
  timeOf,
  tolerances,
} from '../../helpers/scenario/index.js';
import { kubernetes } from '../sources.js';

const limitMs = tolerances.prompt.ms;

function turnsUnready(pod: PodHistory): Waited {
  const from = timeOf(pod.life(), 'unready');
  premise(from !== undefined, "The pod's probe never failed.");
  return rules.podTurns(pod, 'unready', { measure: 'failing probe to unready', from, limitMs }, ({ ready }) => !ready);
}

function endpointTerminates(pod: PodHistory): Waited {
  return rules.endpointTerminates(pod, { from: rules.deleteOf(pod.history, 'Pod', pod.name), limitMs });
}

export default scenario(
  'delete a pod whose readiness probe fails once it has had TERM',
  { seconds: 80 },
  async ({ witness, service, label, watchFor }) => {
    // The period outlasts both waits at their longest, so that the pod's death cannot be what turns it unready. The probe
    // fails only after a while, since a kubelet with the bug goes on probing until its next housekeeping.
    const pod = await witness.start({
      onTerm: 'linger',
      graceSeconds: 75,
      ready: 'always',
      unreadySeconds: 8,
      labels: label,
    });
    pod.history.asAsked().needsPeriod(seconds(45));
    await (await service(label)).listsAsReady(pod.name);
    await pod.delete();
    await pod.lifeOnce('unready');
    await Promise.all([turnsUnready, endpointTerminates].map((find) => watchFor(() => find(pod.history))));
    await pod.lifeAfter(2);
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
  (_, history) => {
    const pod = podOf(history);
    const [unready, terminating, { death = Infinity }] = [turnsUnready(pod), endpointTerminates(pod), pod.life()];
    premise(
      [unready, terminating].every(({ at = history.now }) => at < death),
      'The pod died before its readiness could be judged.',
    );
    expect(terminating).to.have.happened();
    expect(unready).to.have.happened();
    const failing = unready.from - tolerances.clocks.ms;
    premise((unready.at ?? 0) >= failing, 'The pod was unready before its probe failed, so the probe was not tested.');
  },
);
