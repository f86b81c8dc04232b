/** Waits and rules about a StatefulSet's one pod, when the scenario's node is lost. Its pods all have one name. */
import type { History } from '../history/history.js';
import type { PodHistory } from '../model/pod.js';
import { formatSeconds } from '../support/duration.js';
import { premise } from '../support/premise.js';
import { type Ruling, brokenAt, held, notExercised } from './ruling.js';
import { tolerances } from './tolerances.js';
import { type Waited, seenInApi, seenInSnapshots } from './waits.js';

/** Until the node controller has marked a node that was cut off. */
export function unreachable(history: History, node: string): Waited {
  const cut = history.done('block-api').find((block) => block.node === node);
  premise(cut, `${node} was not cut off.`);
  const question = { what: `${node} to be marked unreachable`, measure: 'cut to unreachable', lane: `node/${node}` };
  const timing = { from: cut, limitMs: history.budgetMs('boot') };
  return seenInSnapshots(history, { ...question, ...timing }, ['node-status', node], (status) => {
    if ('error' in status) return status.error;
    return status.unreachable ? undefined : 'it is not';
  });
}

/** Until this time the first pod ran on, stayed in the API, and had no successor. */
export function heldItsPlace(pod: PodHistory, until: number): Ruling {
  const { history, lane } = pod;
  const [first, ...later] = pod.heard;
  const successor = later.find(({ node, start }) => node !== first?.node && start < until);
  if (first && successor && successor.start < first.lastSeen)
    return brokenAt(
      { lane, from: successor.start, to: first.lastSeen },
      `${lane} started on ${successor.node} while it still ran on ${first.node}, which was unreachable.`,
    );
  const gone = pod.seen.find((seen) => seen.gone);
  if (first && gone && gone.at < Math.min(until, first.lastSeen - tolerances.clocks.ms))
    return brokenAt(
      { lane, from: gone.at },
      `${lane} was removed from the API while it still ran on ${first.node}, which frees its name for a second.`,
    );
  if (!first || first.lastSeen < until - tolerances.clocks.ms)
    return notExercised(`${lane} did not run on while its node was cut off.`);
  const why =
    pod.unheard ??
    history.timeOf(until).blind ??
    (pod.seen.some(({ afterGap }) => afterGap) ? 'The watch of pods lost events.' : undefined);
  if (why !== undefined) return notExercised(why);
  return gone && history.timeOf(gone.at).earliest < until - tolerances.clocks.ms
    ? notExercised(`podlife could not see when ${lane} went.`)
    : held();
}

/** Until the API shows its successor running on another node, from when the node was tainted. */
export function replaced(pod: PodHistory): Waited {
  const { history, lane } = pod;
  const [taint] = history.done('taint');
  premise(taint, 'The node was never tainted.');
  const question = { what: `${lane} to be replaced on another node`, measure: 'taint to replacement', lane };
  const timing = { from: taint, limitMs: history.budgetMs('recovery') };
  return seenInApi(history, { ...question, ...timing }, pod.seen, ({ deleting, state: { node, phase, summary } }) =>
    node !== taint.node && phase === 'Running'
      ? undefined
      : `${deleting ? 'Terminating' : summary} on ${node ?? 'no node'}`,
  );
}

/** The node that came back at this time did not run the pod, in all the time until `until`. */
export function leftBehind(
  pod: PodHistory,
  { node, downAt, upAt }: { node: string; downAt: number; upAt: number },
  until: number,
): Ruling {
  const again = pod.heard.find((life) => life.node === node && life.start > downAt);
  if (again)
    return brokenAt(
      { lane: again.lane, from: again.start },
      `${node} ran ${pod.lane} again, ${formatSeconds(again.start - upAt)} after it had come back.`,
    );
  const [tear] = pod.history
    .blindSpots('witness')
    .filter((spot) => spot.subject === node && spot.to > upAt && spot.from < until);
  return tear ? notExercised(tear.why) : held();
}
