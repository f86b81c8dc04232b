import { expectSigned } from '../../helpers/scenario/assertions.js';
import { scenario, seconds } from '../../helpers/scenario/index.js';
import { kubernetes, podLifecycle } from '../../helpers/scenario/sources.js';
import { minimumGraceMs, tolerances } from '../../helpers/scenario/tolerances.js';

const graceSeconds = 30;

export default scenario('force-delete a pod that ignores TERM', { seconds: 10 }, async ({ witness }) => {
  const pod = await witness.start({ onTerm: 'linger', graceSeconds });
  await pod.delete({ graceSeconds: 0 });
  return { life: await pod.lifeOnceDead() };
}).check(
  'termination.force-delete',
  'On a healthy node a force-deleted pod is stopped well before its period ends.',
  {
    basis: 'P',
    source: podLifecycle('pod-termination-forced'),
    consequence: 'The pod is gone from the API and still running, so its replacement runs beside it.',
    fixed: { in: ['1.31.0'], link: kubernetes(124063) },
  },
  ({ life }) => {
    const wholePeriod = life.lastSeen - (life.term ?? Infinity) >= seconds(graceSeconds) - tolerances.earlyKill.ms;
    expectSigned(life, wholePeriod && 'It was given its whole period').to.have.lived(
      { at: life.stopAsked, name: 'delete' },
      { atMost: tolerances.termDelay.ms + minimumGraceMs },
    );
  },
);
