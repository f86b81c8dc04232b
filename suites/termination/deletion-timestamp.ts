import { assertAt, formatSeconds, premise, scenario, seconds } from '../../helpers/scenario/index.js';
import { kubernetes } from '../sources.js';

const [drainedSeconds, shortenedSeconds] = [7, 1];
/** The API gives whole seconds. */
const roundingMs = seconds(1);

export default scenario('shorten a period to less than has passed', { seconds: 20 }, async ({ witness }) => {
  const pod = await witness.start({ exitSeconds: 2 * drainedSeconds, graceSeconds: 30 });
  pod.history.needsPeriod(seconds(2 * drainedSeconds));
  await pod.delete();
  await pod.lifeAfter(drainedSeconds);
  await pod.delete({ graceSeconds: shortenedSeconds });
}).check(
  'termination.deletion-timestamp',
  "A second delete that shortens a pod's grace period never puts its deletionTimestamp in the past.",
  {
    basis: 'I',
    source: kubernetes(87039),
    consequence: 'Whatever goes by that time takes a running pod for one that is overdue, or dead.',
    fixed: { in: ['1.33.0'], link: kubernetes(122646) },
  },
  (_, history) => {
    const [first, second] = history.done('delete');
    const { deadline: firstDeadline, graceSeconds = 0 } = first?.answer ?? {};
    premise(
      first && firstDeadline !== undefined && second?.answer.deadline !== undefined,
      'The pod was not deleted twice.',
    );
    premise((second.answer.graceSeconds ?? Infinity) < graceSeconds, 'The grace period was not shortened.');
    // The first answer tells the API server's own time, so its clock need not agree with podlife's.
    const passedMs = second.earliest - first.at;
    const soonestNow = firstDeadline - seconds(graceSeconds) + passedMs;
    premise(passedMs > seconds(shortenedSeconds) + 2 * roundingMs, 'Less had passed than the shorter grace period.');
    const behindMs = soonestNow - second.answer.deadline;
    assertAt(
      { lane: history.short(second.name), from: second.at },
      behindMs <= roundingMs,
      `The second delete put deletionTimestamp ${formatSeconds(behindMs)} in the past.`,
    );
    return `The grace period was cut to ${shortenedSeconds} s after ${formatSeconds(passedMs)}, and the time stayed current.`;
  },
);
