import {
  assertAt,
  expect,
  expectSigned,
  podOf,
  premise,
  scenario,
  seconds,
  tolerances,
} from '../../helpers/scenario/index.js';
import { kubernetes } from '../sources.js';

const shortenedSeconds = 3;

export default scenario('delete a draining pod again, with a shorter period', { seconds: 35 }, async ({ witness }) => {
  const pod = await witness.start({ onTerm: 'linger', graceSeconds: 30 });
  await pod.delete();
  await pod.lifeOnce('term');
  await pod.delete({ graceSeconds: shortenedSeconds });
  await pod.lifeOnceDead();
}).check(
  'termination.shortened-grace',
  "A second delete can shorten a pod's grace period.",
  { basis: 'I', source: kubernetes(83916), consequence: 'An operator cannot hurry a pod along without forcing it.' },
  (_, history) => {
    const pod = podOf(history).needsPeriod(seconds(20));
    const life = pod.life();
    const [, again] = history.done('delete');
    premise(
      again && life.term !== undefined && again.earliest < life.lastSeen + tolerances.clocks.ms,
      'The pod was not draining at the second delete.',
    );
    const atMost = tolerances.termDelay.ms + seconds(shortenedSeconds);
    const firstPeriodEnd = life.term + pod.periodMs - tolerances.earlyKill.ms;
    premise(
      again.at + atMost + tolerances.lateKill.ms < firstPeriodEnd,
      'The first grace period was nearly over at the second delete.',
    );
    assertAt(
      { lane: life.lane, from: again.at },
      (again.answer.graceSeconds ?? 0) <= shortenedSeconds,
      'The API ignored the shorter grace period.',
    );
    expect(life).to.have.livedAfterTerm(seconds(shortenedSeconds));
    const ranToItsEnd =
      life.lastSeen >= firstPeriodEnd && life.lastSeen <= life.term + pod.periodMs + tolerances.lateKill.ms;
    expectSigned(life, ranToItsEnd && 'The first period ran to its end').to.have.lived(
      { ...again, name: 'second delete' },
      { atMost },
    );
  },
);
