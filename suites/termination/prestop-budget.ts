import { expectSigned } from '../../helpers/scenario/assertions.js';
import { premise, scenario, seconds, timeOf } from '../../helpers/scenario/index.js';
import { kubernetes } from '../../helpers/scenario/sources.js';
import { minimumGraceMs, tolerances } from '../../helpers/scenario/tolerances.js';

const graceSeconds = 12;

export default scenario('delete a pod whose preStop hook hangs', { seconds: 20 }, async ({ witness }) => {
  const pod = await witness.start({ onTerm: 'linger', graceSeconds, preStop: { exec: 600 } });
  await pod.delete();
  return { life: await pod.lifeOnceDead() };
}).check(
  'termination.prestop-budget',
  'A hung preStop hook earns 2 s, not a second period.',
  {
    basis: 'P',
    source: kubernetes(115817),
    consequence: 'One stuck hook doubles the time that a drain takes.',
    fixed: { in: ['1.28.0'], link: kubernetes(115817) },
  },
  ({ life }) => {
    const hookStart = timeOf(life, 'prestop-start');
    premise(hookStart !== undefined && timeOf(life, 'prestop-end') === undefined, 'The hook did not hang.');
    const secondPeriod = life.lastSeen - (life.term ?? Infinity) >= seconds(graceSeconds) - tolerances.earlyKill.ms;
    expectSigned(life, secondPeriod && 'It was given a second period after the hook').to.have.lived(
      { at: hookStart, name: "hook's start" },
      { atLeast: seconds(graceSeconds), atMost: seconds(graceSeconds) + minimumGraceMs },
    );
  },
);
