import { expect, scenario, seconds } from '../../helpers/scenario/index.js';
import { podLifecycle } from '../../helpers/scenario/sources.js';

const graceSeconds = 15;

export default scenario('delete a pod that ignores TERM', { seconds: 20 }, async ({ witness }) => {
  const pod = await witness.start({ onTerm: 'linger', graceSeconds });
  await pod.delete();
  return { life: await pod.lifeOnceDead() };
}).check(
  'termination.grace-period',
  'TERM comes promptly, and KILL comes when the grace period ends, not before and not much after.',
  {
    basis: 'P',
    source: podLifecycle('pod-termination-flow'),
    consequence: 'Killed early, an app loses work in progress. Killed late, it holds up every drain and rollout.',
  },
  ({ life }) => {
    expect(life).to.have.receivedTerm();
    expect(life).to.have.livedAfterTerm(seconds(graceSeconds), seconds(graceSeconds));
  },
);
