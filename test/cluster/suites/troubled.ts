// Scenarios that go wrong in the ways that a scenario's own code can.
import { assert, scenario } from '../../../helpers/scenario/index.js';

const holds = (facts) => assert(facts.started, 'It did not start.');

export const sound = scenario('start a pod', {}, async ({ witness }) => {
  const life = await (await witness.start()).lifeAfter(2);
  return { started: life.death === undefined };
}).check('troubled.sound', 'It starts.', holds);

export const throwing = scenario('throw', {}, async ({ witness }) => (await witness.create()).nothing()).check(
  'troubled.throwing',
  'Never judged.',
  holds,
);

export const rejecting = scenario('reject unheard', {}, async ({ after }) => {
  void Promise.reject(new Error('nobody awaited this'));
  await after(1000);
  return { started: true };
}).check('troubled.rejecting', 'Never judged.', holds);

export const late = scenario('reject once it has ended', {}, async () => {
  setTimeout(() => void Promise.reject(new Error('too late to blame')), 300);
  return { started: true };
}).check('troubled.late', 'It ends.', holds);
