import { expectSigned } from '../../helpers/scenario/assertions.js';
import { premise, scenario, seconds } from '../../helpers/scenario/index.js';
import { kubernetes } from '../../helpers/scenario/sources.js';
import { tolerances } from '../../helpers/scenario/tolerances.js';

const graceSeconds = 30;

export default scenario(
  'delete a pod between its two sidecars',
  { needs: ['sidecars'], seconds: 15 },
  async ({ witness }) => {
    const init = [{ name: 'running', sidecar: true }, { name: 'init' }, { name: 'unstarted', sidecar: true }];
    const pod = await witness.start({ init, graceSeconds }, 'init');
    await pod.lifeOnceStarted('running');
    await pod.delete();
    return {
      sidecar: await pod.lifeOnceDead('running'),
      init: await pod.lifeOnceDead('init'),
      laterRan: pod.lives('unstarted').length > 0,
    };
  },
).check(
  'startup.sidecar-init',
  'A sidecar gets its TERM when the pod is deleted during init.',
  {
    basis: 'P',
    source: kubernetes(125880),
    consequence: 'The pod waits out its whole period, and the sidecar has no time to stop.',
    fixed: { in: ['1.29.8', '1.30.4', '1.31.0'], link: kubernetes(125880) },
  },
  ({ sidecar, init, laterRan }) => {
    premise(!laterRan && init.death !== undefined, 'The pod was not stopped during its init.');
    const waitedOut =
      (sidecar.term ?? sidecar.lastSeen) - (init.term ?? Infinity) >= seconds(graceSeconds) - tolerances.earlyKill.ms;
    expectSigned(sidecar, waitedOut && 'The kubelet waited out the period').to.have.receivedTerm({
      at: init.death,
      name: "init container's exit",
    });
  },
);
