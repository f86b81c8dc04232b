import {
  expect,
  expectSigned,
  minimumGraceMs,
  podOf,
  premise,
  rules,
  scenario,
  seconds,
  timeOf,
  tolerances,
} from '../../helpers/scenario/index.js';
import { kubernetes } from '../sources.js';

export default scenario('delete a pod whose preStop hook hangs', { seconds: 20 }, async ({ witness }) => {
  const pod = await witness.start({ onTerm: 'linger', graceSeconds: 12, preStop: { exec: 600 } });
  await pod.delete();
  await pod.lifeOnceDead();
}).check(
  'termination.prestop-budget',
  'A pod whose preStop hook hangs gets 2 s beyond its grace period, not a second period.',
  {
    basis: 'P',
    source: kubernetes(115817),
    consequence: 'One stuck hook doubles the time that a drain takes.',
    fixed: { in: ['1.28.0'], link: kubernetes(115817) },
  },
  (_, history) => {
    // With a shorter period, a second one would be within the tolerance.
    const pod = podOf(history).needsPeriod(seconds(8));
    const life = pod.life();
    const hookStart = rules.preStopStart(life);
    premise(hookStart.at !== undefined && timeOf(life, 'prestop-end') === undefined, 'The hook did not hang.');
    expect(life).to.have.livedAfterTerm(minimumGraceMs);
    const secondPeriod = life.lastSeen - (life.term ?? Infinity) >= pod.periodMs - tolerances.earlyKill.ms;
    const promised = pod.periodMs + minimumGraceMs;
    expectSigned(life, secondPeriod && 'It was given a second period after the hook').to.have.lived(hookStart, {
      atLeast: pod.periodMs,
      atMost: promised,
    });
  },
);
