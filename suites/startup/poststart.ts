import { expectSigned, podOf, premise, scenario, timeOf, tolerances } from '../../helpers/scenario/index.js';
import { kubernetes } from '../sources.js';

// The API shows no log while the hook runs, so the witness must report to the node.
export default scenario(
  'delete a pod while its postStart hook runs',
  { needs: ['node-access'], seconds: 35 },
  async ({ witness }) => {
    const pod = await witness.start({ postStartSeconds: 25, graceSeconds: 3 });
    await pod.lifeOnce('poststart-start');
    await pod.delete();
    await pod.lifeOnceDead();
  },
).check(
  'startup.poststart',
  'A running postStart hook does not block the deletion of its pod.',
  { basis: 'I', source: kubernetes(116032), consequence: 'A pod with a stuck hook cannot be deleted at all.' },
  (_, history) => {
    const pod = podOf(history);
    const life = pod.life();
    const { stopAsked = Infinity, term = Infinity } = life;
    const atMost = tolerances.termDelay.ms + pod.periodMs;
    const hookDue = (timeOf(life, 'poststart-start') ?? -Infinity) + pod.hookMs('postStart');
    premise(
      stopAsked + atMost + tolerances.lateKill.ms < hookDue,
      'The hook would have ended before the pod had to be stopped.',
    );
    const afterHook = term - (timeOf(life, 'poststart-end') ?? Infinity);
    const waitedForHook = life.exitCode !== undefined && afterHook >= 0 && afterHook <= tolerances.termDelay.ms;
    expectSigned(life, waitedForHook && 'Nothing stopped it until the hook had ended').to.have.lived(
      { at: stopAsked, name: 'delete' },
      { atMost },
    );
  },
);
