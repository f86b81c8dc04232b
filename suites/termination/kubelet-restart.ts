import { assert, expect, premise, scenario, seconds } from '../../helpers/scenario/index.js';
import { podLifecycle } from '../../helpers/scenario/sources.js';

const graceSeconds = 12;

export default scenario(
  'restart the kubelet while a pod drains',
  { needs: ['systemd'], disrupts: ['restart'], seconds: 20 },
  async ({ witness, node }) => {
    const pod = await witness.start({ onTerm: 'linger', graceSeconds });
    await pod.delete();
    await pod.lifeOnce('term');
    const restart = await node.restart('kubelet');
    return { restart, life: await pod.lifeOnceDead() };
  },
).check(
  'termination.kubelet-restart',
  'A kubelet restart may begin the period again, but never cuts it short.',
  {
    basis: 'P',
    source: podLifecycle('pod-termination'),
    consequence: 'Upgrading the kubelet kills whatever is draining at that moment.',
  },
  ({ restart, life }) => {
    premise(
      life.term !== undefined && restart.to < life.term + seconds(graceSeconds),
      'The kubelet was not restarted within the period.',
    );
    expect(life).to.have.livedAfterTerm(seconds(graceSeconds));
    assert(life.death !== undefined, 'The restarted kubelet never stopped the pod.');
  },
);
