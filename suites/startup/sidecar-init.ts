import { expectSigned, podOf, premise, scenario, seconds, tolerances } from '../../helpers/scenario/index.js';
import { kubernetes } from '../sources.js';

export default scenario(
  'delete a pod between its two sidecars',
  { needs: ['sidecars'], seconds: 15 },
  async ({ witness }) => {
    const init = [{ name: 'running', sidecar: true }, { name: 'init' }, { name: 'unstarted', sidecar: true }];
    const pod = await witness.start({ init, graceSeconds: 30 }, 'init');
    await pod.lifeOnceStarted('running');
    await pod.delete();
    await Promise.all([pod.lifeOnceDead('running'), pod.lifeOnceDead('init')]);
  },
).check(
  'startup.sidecar-init',
  'A sidecar gets TERM when its pod is deleted while an init container runs.',
  {
    basis: 'P',
    source: kubernetes(125880),
    consequence: 'The pod waits out its whole grace period, and the sidecar has no time to stop.',
    fixed: { in: ['1.29.8', '1.30.4', '1.31.0'], link: kubernetes(125880) },
  },
  (_, history) => {
    const pod = podOf(history).needsPeriod(seconds(20));
    const [sidecar, init] = [pod.life('running'), pod.life('init')];
    premise(
      pod.lives('unstarted').length === 0 && init.death !== undefined,
      'The pod was not stopped during its init.',
    );
    const waitedOut =
      (sidecar.term ?? sidecar.lastSeen) - (init.term ?? Infinity) >= pod.periodMs - tolerances.earlyKill.ms;
    expectSigned(sidecar, waitedOut && 'The kubelet waited out the period').to.have.receivedTerm({
      at: init.death,
      name: "init container's exit",
    });
  },
);
