import {
  type PodHistory,
  type Waited,
  expectSigned,
  podOf,
  premise,
  rules,
  scenario,
  seconds,
  tolerances,
} from '../../helpers/scenario/index.js';
import { kubernetes } from '../sources.js';

/** By default a kubelet measures a volume every one to two minutes, and looks for pods to evict every 10 s. */
const noticedMs = seconds(200);

function evicted(pod: PodHistory): Waited {
  const timing = { measure: 'full to evicted', from: pod.life().start, limitMs: noticedMs + pod.periodMs };
  return rules.podTurns(pod, 'Evicted', timing, ({ reason }) => reason === 'Evicted');
}

export default scenario(
  "fill a pod's emptyDir past its limit",
  { needs: ['storage-limits'], seconds: 50 },
  async ({ witness, watchFor }) => {
    const pod = await witness.start({ onTerm: 'linger', graceSeconds: 25, limitMb: 1, fillsMb: 3 });
    await watchFor(() => evicted(pod.history));
    await pod.lifeOnceDead();
  },
).check(
  'termination.hard-eviction',
  'A pod evicted for a storage limit is not given its whole grace period.',
  {
    basis: 'I',
    source: kubernetes(115819),
    consequence: "It goes on filling the node's disk for as long as its own spec asks.",
    fixed: { in: ['1.31.0'], link: kubernetes(115819) },
  },
  (_, history) => {
    const pod = podOf(history).needsPeriod(seconds(20));
    const life = pod.life();
    premise(evicted(pod).at !== undefined, 'The kubelet did not evict the pod.');
    premise(life.death !== undefined, 'The pod was not watched until its death.');
    // A hard eviction need not send TERM at all.
    if (life.term === undefined) return 'It was killed at once.';
    const wholePeriod = life.lastSeen - life.term >= pod.periodMs - tolerances.earlyKill.ms;
    expectSigned(life, wholePeriod && 'It was given its whole period').to.have.lived(
      { at: life.term, name: 'TERM' },
      { atMost: pod.periodMs / 2 },
    );
    return undefined;
  },
);
