import {
  type PodHistory,
  type Waited,
  type WitnessPod,
  type WitnessSpec,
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
/**
 * The period outlasts both waits at their longest, so that the pod's death cannot be what turns it unready. The probe
 * fails only after a while, since a kubelet with the bug goes on probing until its next housekeeping.
 */
const draining: WitnessSpec = { onTerm: 'linger', graceSeconds: 75, ready: 'always', unreadySeconds: 8 };

function turnsUnready(pod: PodHistory): Waited {
  const from = timeOf(pod.life(), 'unready');
  premise(from !== undefined, "The pod's probe never failed.");
  return rules.podTurns(pod, 'unready', { measure: 'failing probe to unready', from, limitMs }, ({ ready }) => !ready);
}

function endpointTerminates(pod: PodHistory): Waited {
  return rules.endpointTerminates(pod, { from: rules.deleteOf(pod.history, 'Pod', pod.name), limitMs });
}

/** Whether its exec probe was run, and failed, once the witness had made it fail. */
function probeFailed(pod: PodHistory): boolean {
  return timeOf(pod.life(), 'probe-failed') !== undefined;
}

export default scenario(
  'delete a pod whose readiness probe fails once it has had TERM',
  { seconds: 80, pods: 2 },
  async ({ witness, service, label, watchFor }) => {
    const start = async (spec: WitnessSpec): Promise<WitnessPod> => {
      const pod = await witness.start({ ...draining, ...spec });
      pod.history.asAsked().needsPeriod(seconds(45));
      return pod;
    };
    const drain = async (pod: WitnessPod, waits: ((pod: PodHistory) => Waited)[]): Promise<void> => {
      await pod.delete();
      await pod.lifeOnce('unready');
      await Promise.all(waits.map((find) => watchFor(() => find(pod.history))));
      await pod.lifeAfter(2);
    };
    const [overHttp, byCommand] = await Promise.all([
      start({ labels: label }),
      start({ name: 'exec', execProbe: true }),
    ]);
    await (await service(label)).listsAsReady(overHttp.name);
    await byCommand.ready();
    await Promise.all([drain(overHttp, [turnsUnready, endpointTerminates]), drain(byCommand, [turnsUnready])]);
  },
)
  .check(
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
      const unready = turnsUnready(pod);
      const terminating = endpointTerminates(pod);
      const { death = Infinity } = pod.life();
      premise(
        [unready, terminating].every(({ at = history.now }) => at < death),
        'The pod died before its readiness could be judged.',
      );
      expect(terminating).to.have.happened();
      expect(unready).to.have.happened();
      const failing = unready.from - tolerances.clocks.ms;
      premise(
        (unready.at ?? 0) >= failing,
        'The pod was unready before its probe failed, so the probe was not tested.',
      );
    },
  )
  .check(
    'termination.exec-readiness',
    'An exec readiness probe is still run while its pod drains, and turns the pod unready.',
    {
      basis: 'I',
      source: kubernetes(140881),
      consequence:
        'A pod that signals its drain through an exec probe reads Ready until it is killed, and keeps getting requests.',
      fixed: { since: '1.35.0', in: ['1.37.0'], link: kubernetes(140882) },
    },
    (_, history) => {
      const pod = podOf(history, 'exec');
      const unready = turnsUnready(pod);
      const { death = Infinity } = pod.life();
      premise((unready.at ?? history.now) < death, 'The pod died before its readiness could be judged.');
      const stoppedProbing = unready.at === undefined && !probeFailed(pod);
      expect(unready, stoppedProbing ? 'Its exec probe was no longer run' : undefined).to.have.happened();
      const failing = unready.from - tolerances.clocks.ms;
      premise(
        (unready.at ?? 0) >= failing && probeFailed(pod),
        'The pod was unready before its probe failed, so the probe was not tested.',
      );
    },
  );
