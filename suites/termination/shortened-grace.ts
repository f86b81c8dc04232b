import { expectSigned } from '../../helpers/scenario/assertions.js';
import { assert, premise, scenario, seconds } from '../../helpers/scenario/index.js';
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
    premise(life.term !== undefined && again.at < life.lastSeen, 'The pod was not draining at the second delete.');
    assert((again.graceSeconds ?? 0) <= shortenedSeconds, 'The API ignored the shorter period.');
    const pastFirstPeriod = life.lastSeen - life.term - seconds(graceSeconds);
    const ranToItsEnd = pastFirstPeriod >= -tolerances.earlyKill.ms && pastFirstPeriod <= tolerances.lateKill.ms;
    expectSigned(life, ranToItsEnd && 'The first period ran to its end').to.have.lived(
      { at: again.at, name: 'second delete' },
      { atMost: tolerances.termDelay.ms + seconds(shortenedSeconds) },
    );
  },
);
