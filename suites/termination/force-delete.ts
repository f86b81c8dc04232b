import {
  expectSigned,
  minimumGraceMs,
  podOf,
  premise,
  scenario,
  seconds,
  tolerances,
} from '../../helpers/scenario/index.js';
import { kubernetes, podLifecycle } from '../sources.js';

export default scenario('force-delete a pod that ignores TERM', { seconds: 10 }, async ({ witness }) => {
  const pod = await witness.start({ onTerm: 'linger', graceSeconds: 30 });
  await pod.delete({ graceSeconds: 0 });
  await pod.lifeOnceDead();
}).check(
  'termination.force-delete',
  'On a healthy node a force-deleted pod is stopped well before its grace period ends.',
  {
    basis: 'P',
    source: podLifecycle('pod-termination-forced'),
    consequence: 'The pod is gone from the API and still running, so its replacement runs beside it.',
    fixed: { in: ['1.31.0'], link: kubernetes(124063) },
  },
  (_, history) => {
    const pod = podOf(history).needsPeriod(seconds(20));
    const life = pod.life();
    const wholePeriod = life.lastSeen - (life.term ?? Infinity) >= pod.periodMs - tolerances.earlyKill.ms;
    premise(
      life.lastSeen > (life.stopAskedEarliest ?? Infinity) - tolerances.clocks.ms,
      'The pod was not running when it was deleted.',
    );
    expectSigned(life, wholePeriod && 'It was given its whole period').to.have.lived(
      { at: life.stopAsked, name: 'delete' },
      { atMost: tolerances.termDelay.ms + minimumGraceMs },
    );
  },
);
