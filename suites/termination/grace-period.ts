import { expect, podOf, scenario, seconds } from '../../helpers/scenario/index.js';
import { podLifecycle } from '../sources.js';

export default scenario('delete a pod that ignores TERM', { seconds: 20 }, async ({ witness }) => {
  const pod = await witness.start({ onTerm: 'linger', graceSeconds: 15 });
  await pod.delete();
  await pod.lifeOnceDead();
}).check(
  'termination.grace-period',
  'A deleted pod gets TERM promptly, and KILL when its grace period ends, not before and not much after.',
  {
    basis: 'P',
    source: podLifecycle('pod-termination-flow'),
    consequence: 'Killed early, an app loses work in progress. Killed late, it holds up every drain and rollout.',
  },
  (_, history) => {
    const pod = podOf(history).needsPeriod(seconds(5));
    expect(pod.life()).to.have.receivedTerm();
    expect(pod.life()).to.have.livedAfterTerm(pod.periodMs, pod.periodMs);
  },
);
