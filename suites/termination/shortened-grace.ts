import { expect, premise, scenario, seconds } from '../../helpers/scenario/index.js';
import { kubernetes } from '../../helpers/scenario/sources.js';
import { tolerances } from '../../helpers/scenario/tolerances.js';

const [graceSeconds, shortenedSeconds] = [30, 3];

export default scenario('delete a draining pod again, with a shorter period', { seconds: 35 }, async ({ witness }) => {
  const pod = await witness.start({ onTerm: 'linger', graceSeconds });
  await pod.delete();
  await pod.lifeOnce('term');
  const again = await pod.delete({ graceSeconds: shortenedSeconds });
  return { again, life: await pod.lifeOnceDead() };
}).check(
  'termination.shortened-grace',
  'A second delete can shorten the period.',
  { basis: 'I', source: kubernetes(83916), consequence: 'An operator cannot hurry a pod along without forcing it.' },
  ({ again, life }) => {
    premise(
      life.term !== undefined && (again.graceSeconds ?? 0) <= shortenedSeconds,
      'The API did not take the shorter period while the pod drained.',
    );
    const pastFirstPeriod = life.lastSeen - life.term - seconds(graceSeconds);
    const ranToItsEnd = pastFirstPeriod >= -tolerances.earlyKill.ms && pastFirstPeriod <= tolerances.lateKill.ms;
    expect(life, ranToItsEnd ? 'The first period ran to its end' : undefined).to.have.lived(
      { at: again.at, name: 'second delete' },
      { atMost: tolerances.termDelay.ms + seconds(shortenedSeconds) },
    );
  },
);
