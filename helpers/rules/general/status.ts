/** General rules about what the API says of pods. */
import { max } from 'd3-array';
import type { Seen } from '../../history/entries.js';
import type { History } from '../../history/history.js';
import type { ContainerState } from '../../history/states.js';
import type { Life } from '../../model/life.js';
import { PodHistory } from '../../model/pod.js';
import { formatSeconds } from '../../support/duration.js';
import { startWasCancelled } from '../interruptions.js';
import { isTerminal } from '../pods.js';
import { type Ruling, allOf, brokenAt, held, notExercised, showing } from '../ruling.js';
import { minimumGraceMs, tolerances } from '../tolerances.js';
import { type Judged, type Overall, overall, selfInflicted } from './overall.js';
import { tornLogs } from './processes.js';

type PodRuling = Omit<Judged, 'history'>;

const killed = 137;
/** With these the kubelet and the runtime say that they do not know how a container ended. */
export const unknownReasons = ['ContainerStatusUnknown', 'Unknown'];

/** No pod leaves a terminal phase. */
export function phaseOrder(histories: History[]): Overall {
  const rulings = eachPod(histories, ({ seen, lane }) => {
    const ended = seen.find(({ state }) => isTerminal(state.phase));
    if (!ended) return undefined;
    const after = seen
      .slice(seen.indexOf(ended))
      .find(({ uid, state }) => uid === ended.uid && state.phase !== ended.state.phase);
    if (!after) return held();
    const [from, to] = [ended.state.phase, after.state.phase];
    const { reason } = after.state;
    const symptom = kebabCase([from, 'to', to, ...(reason ? ['as', reason] : [])].join('-'));
    return showing(
      symptom,
      brokenAt({ lane, from: after.at }, `${lane} went from ${from} to ${to}${reason ? ` (${reason})` : ''}`),
    );
  });
  return overall(rulings, {
    broken: 'Pods left a terminal phase',
    held: (count) => `${count} pods reached one, and none left it.`,
    none: 'No pod was seen to reach a terminal phase.',
  });
}

/** The API gives a container the exit code that its process had, and never shows it as ended while it runs. */
export function trueStatus(histories: History[]): Overall {
  const rulings = eachPod(histories, (pod) => {
    const lives = pod.heard.filter(({ unheard }) => !unheard);
    const ended = pod.seen.find(({ state }) => isTerminal(state.phase));
    const judged = lives.flatMap((life) => [
      ...(ended && !isOfNamesake(pod, ended, life)
        ? [showing(phaseSymptom(ended), endedFirst(pod, life, ended, `its pod was reported as ${ended.state.phase}`))]
        : []),
      // Which run of a container a status is about is certain only where there was one.
      ...(pod.heard.filter(({ container }) => container === life.container).length === 1 ? endOfOnly(pod, life) : []),
    ]);
    return judged.length > 0 ? { ...allOf(judged), lost: judged.some(({ lost }) => lost) } : undefined;
  });
  return overall([...rulings, ...histories.flatMap(tornLogs)], {
    broken: 'The API misreported containers',
    held: (count) => `The API's account of how ${count} pods ended agrees with their witnesses.`,
    none: 'The API reported the end of no container.',
  });
}

/** A breach that was seen stands. Otherwise a pod whose states were not all seen is not judged. */
function eachPod(histories: History[], rule: (pod: PodHistory) => PodRuling | undefined): Judged[] {
  return histories.flatMap((history) =>
    PodHistory.all(history).flatMap((pod): Judged[] => {
      const ruling = rule(pod);
      const gaps = pod.seen.filter(({ afterGap }) => afterGap);
      const { blind } = pod.gone ? { blind: undefined } : history.timeOf(history.now);
      if (ruling?.answer === 'broken' || (gaps.length === 0 && !blind))
        return ruling ? [{ ...ruling, history, pod: pod.name }] : [];
      const why = blind ?? 'The watch of pods lost events.';
      const lost = blind !== undefined || gaps.some(({ at }) => !selfInflicted(history, at));
      return [{ ...notExercised(`Not every state of ${pod.lane} was seen. ${why}`), history, lost }];
    }),
  );
}

function phaseSymptom({ state: { phase, reason = phase } }: Seen<'Pod'>): string {
  return `${kebabCase(reason)}-while-running`;
}

/** A reason is the cluster's text, and a symptom names a folder. */
function kebabCase(text: string): string {
  return text
    .replace(/(?<=[a-z])(?=[A-Z])|[^a-zA-Z\d]+/g, '-')
    .toLowerCase()
    .slice(0, 80);
}

/** A StatefulSet's next pod has the same name. */
function isOfNamesake({ history, seen }: PodHistory, { uid }: Seen<'Pod'>, life: Life): boolean {
  const later = seen.slice(seen.findLastIndex((each) => each.uid === uid) + 1);
  return later.some(
    ({ at, state }) => state.node === life.node && history.timeOf(at).earliest - tolerances.clocks.ms <= life.start,
  );
}

function endOfOnly(pod: PodHistory, life: Life): PodRuling[] {
  const states = pod.seen.flatMap((seen) => {
    const container = seen.state.containers.find(({ name }) => name === life.container);
    return container ? { seen, container } : [];
  });
  if (states.some(({ container }) => container.restarts > 0)) return [];
  return states
    .filter(({ container }) => container.is === 'terminated')
    .flatMap(({ seen, container }) => [
      showing('terminated-while-running', endedFirst(pod, life, seen, 'it was reported as terminated')),
      showing(wayOfWrongCode(pod, life, container), exitAgrees(life, container)),
    ]);
}

function wayOfWrongCode({ history }: PodHistory, life: Life, { reason }: ContainerState): string {
  return reason === 'StartError' && startWasCancelled(history, life) ? 'start-cancelled' : 'wrong-exit-code';
}

function endedFirst({ history }: PodHistory, { lane, lastSeen }: Life, seen: Seen<'Pod'>, report: string): PodRuling {
  const { earliest, at, blind = '' } = history.timeOf(seen.at);
  if (lastSeen - at > tolerances.clocks.ms)
    return brokenAt(
      { lane, from: at, to: lastSeen },
      `${lane} was running ${formatSeconds(lastSeen - at)} after ${report}`,
    );
  // However late a status was seen, it was not written before the ends that it tells of.
  const written = Math.max(earliest, max(seen.state.containers, ({ finishedAt }) => finishedAt) ?? -Infinity);
  return lastSeen - written > tolerances.clocks.ms
    ? { ...notExercised(`${lane} may have run on after ${report}. ${blind}`), lost: !selfInflicted(history, at) }
    : held();
}

function exitAgrees(life: Life, { exitCode: given, reason = '' }: ContainerState): Ruling {
  const { lane, exitCode, death, stopAsked = Infinity, lastSeen } = life;
  if (unknownReasons.includes(reason) || given === exitCode) return held();
  if (exitCode === undefined)
    return death !== undefined && given === 0
      ? brokenAt({ lane, from: lastSeen }, `${lane} was killed, and the API gave exit code 0`)
      : held();
  // KILL can come between a witness's last line and its exit.
  const killWasDue = lastSeen >= stopAsked + minimumGraceMs - tolerances.clocks.ms;
  if (given === killed && killWasDue) return notExercised(`${lane} may have been killed as it exited.`);
  return brokenAt(
    { lane, from: lastSeen },
    `${lane} exited with ${exitCode}, and the API gave ${given ?? 'no code'}${reason && ` (${reason})`}`,
  );
}
