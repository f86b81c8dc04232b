import { expect, podOf, premise, scenario, seconds, tolerances } from '../../helpers/scenario/index.js';
import { podLifecycle } from '../sources.js';

export default scenario(
  'restart the kubelet while a pod drains',
  { needs: ['systemd'], disrupts: ['restart'], shares: 'kubelet-restart', seconds: 20 },
  async ({ witness, node }) => {
    const pod = await witness.start({ onTerm: 'linger', graceSeconds: 12 });
    await node.restart('kubelet', { justBefore: () => pod.delete().then(() => pod.lifeOnce('term')) });
    await pod.lifeOnceDead();
  },
).check(
  'termination.kubelet-restart',
  "A kubelet restart may begin a deleted pod's grace period again, but never cuts it short.",
  {
    basis: 'P',
    source: podLifecycle('pod-termination'),
    consequence: 'Upgrading the kubelet kills whatever is draining at that moment.',
  },
  (_, history) => {
    const pod = podOf(history).needsPeriod(seconds(10));
    const life = pod.life();
    const [restart] = history.done('restart');
    premise(
      restart && life.term !== undefined && restart.at < life.term + pod.periodMs - tolerances.earlyKill.ms,
      'The kubelet was not restarted within the grace period.',
    );
    premise(
      life.lastSeen > restart.earliest - tolerances.clocks.ms,
      'The pod had died before the kubelet was restarted.',
    );
    expect(life).to.have.livedAfterTerm(pod.periodMs);
    expect(life).to.have.lived({ ...restart, name: 'restart' }, { atMost: pod.periodMs + tolerances.prompt.ms });
  },
);
