import {
  type PodHistory,
  type WitnessSpec,
  expectSigned,
  podOf,
  premise,
  scenario,
  seconds,
  tolerances,
} from '../../helpers/scenario/index.js';
import { docs } from '../sources.js';

const pods: (WitnessSpec & { name: string })[] = [
  { name: 'always', restartPolicy: 'Always', graceSeconds: 20, failingProbe: { kind: 'liveness', graceSeconds: 3 } },
  {
    name: 'on-failure',
    restartPolicy: 'OnFailure',
    graceSeconds: 20,
    failingProbe: { kind: 'startup', graceSeconds: 3 },
  },
  { name: 'pods-period', restartPolicy: 'Never', graceSeconds: 8, failingProbe: { kind: 'startup' } },
  // Last, so that what upstream is known to get wrong hides nothing about the others.
  { name: 'never', restartPolicy: 'Never', graceSeconds: 20, failingProbe: { kind: 'liveness', graceSeconds: 3 } },
];

function promisedMs({ spec, periodMs }: PodHistory): number {
  const { livenessProbe, startupProbe } = spec.containers.find(({ name }) => name === 'main') ?? {};
  const { graceSeconds } = livenessProbe ?? startupProbe ?? {};
  return graceSeconds === undefined ? periodMs : seconds(graceSeconds);
}

export default scenario(
  'fail the liveness and startup probes of pods with each restart policy',
  { needs: ['probe-period'], seconds: 35, pods: pods.length },
  async ({ witness }) => {
    const stopByProbe = async (spec: WitnessSpec): Promise<void> => {
      const pod = await witness.start({ ...spec, onTerm: 'linger' });
      await pod.lifeOnce('term');
      await pod.lifeOnceDead();
      await pod.delete({ graceSeconds: 1 });
    };
    await Promise.all(pods.map(stopByProbe));
  },
).check(
  'termination.probe-grace',
  "A container stopped by a failed liveness or startup probe gets the probe's grace period, else the pod's, under every restart policy.",
  {
    basis: 'P',
    source: docs(
      'tasks/configure-pod-container/configure-liveness-readiness-startup-probes/#probe-level-terminationgraceperiodseconds',
    ),
    consequence: 'A container that has hung is waited for as long as one that is draining.',
  },
  (_, history) => {
    for (const { name } of pods) {
      const pod = podOf(history, name).needsPeriod(seconds(name === 'pods-period' ? 5 : 12));
      const [life] = pod.lives('main');
      const promised = promisedMs(pod);
      premise(
        life?.term !== undefined && life.term < (life.stopAskedEarliest ?? Infinity),
        `No probe stopped ${pod.lane}.`,
      );
      const livedMs = life.lastSeen - life.term;
      const gotPodsPeriod =
        promised < pod.periodMs &&
        livedMs >= pod.periodMs - tolerances.earlyKill.ms &&
        livedMs <= pod.periodMs + tolerances.termDelay.ms;
      const signature = `Under restartPolicy ${pod.spec.restartPolicy} it was given the pod's period, not the probe's`;
      expectSigned(life, gotPodsPeriod && signature).to.have.livedAfterTerm(promised, promised);
    }
  },
);
