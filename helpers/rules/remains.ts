/** Rules on how soon the nodes let go of a pod, by the looks that were taken once it had gone. */
import type { History } from '../history/history.js';
import type { Snapshots } from '../history/states.js';
import type { PodHistory } from '../model/pod.js';
import type { Time } from '../support/duration.js';
import type { PodRuling } from './general-rule.js';
import { interruptionsOf } from './interruptions.js';
import { type Problem, type Question, type Waited, happened, latestOf, timeFrom, waited } from './waits.js';

/** Nothing if nobody looked. The time runs anew after each outage of its node, and each fault that it met. */
export function clearedInTime<K extends 'pod-on-node' | 'traffic-to-pod'>(
  pod: PodHistory,
  of: K,
  question: Omit<Question, 'lane'> & { from: Time },
  problemIn: (shows: Snapshots[K]) => Problem,
): PodRuling[] {
  const { history, uid, lane, gone } = pod;
  if (!gone || uid === undefined || pod.isStaged) return [];
  const looks = history.snapshots(of, uid).filter(({ began }) => began >= gone.at);
  const clear = looks.find(({ shows }) => problemIn(shows) === undefined);
  const last = looks.findLast(({ began }) => began < (clear?.began ?? Infinity));
  if (!clear && !last) return [];
  const holdUps = interruptionsOf(pod, gone.earliest, last?.at ?? gone.at);
  const from = latestOf(question.from, ...holdUps.map(({ to }) => timeFrom(to)));
  const seen = { at: clear?.at, earliest: last?.began ?? from.earliest, lastSeen: last && problemIn(last.shows) };
  const wait = waited(history, { ...question, from, lane }, seen);
  return rulingIfDue(pod, wait).map((ruling) =>
    ruling.answer === 'broken' && clear
      ? { ...ruling, message: `${ruling.message} Until then: ${seen.lastSeen ?? ''}` }
      : ruling,
  );
}

/** No ruling if the history ends while the wait is still open and within its limit. */
export function rulingIfDue({ history }: PodHistory, wait: Waited): PodRuling[] {
  const { at, from, fromEarliest = from, limitMs } = wait;
  return at === undefined && history.now - fromEarliest <= limitMs ? [] : [happened(wait)];
}

/** Says that `part` was not checked, if containers ran and podlife found no cgroup of any container or pod. */
export function cgroupCaveats(histories: History[], part: string): string[] {
  const looks = histories
    .flatMap((history) => history.snapshots('pod-on-node'))
    .filter(({ shows }) => shows.running.length > 0);
  const wereSeen = looks.some(
    ({ shows }) =>
      shows.running.some(({ hasCgroup }) => hasCgroup) || shows.holds.some(({ kind }) => kind === 'cgroup'),
  );
  return looks.length === 0 || wereSeen ? [] : [`${part}, since podlife found no pod's cgroup on the nodes.`];
}
