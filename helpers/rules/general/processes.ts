/** General rules about processes. */
import { group } from 'd3-array';
import type { History } from '../../history/history.js';
import { type Life, stopBegan } from '../../model/life.js';
import { livesOf } from '../../model/lives.js';
import { PodHistory } from '../../model/pod.js';
import { seconds } from '../../support/duration.js';
import { afterRestart, endedByForce } from '../interruptions.js';
import { lived, startedAfter } from '../life.js';
import { brokenAt, held, notExercised } from '../ruling.js';
import { tolerances } from '../tolerances.js';
import { type Judged, type Overall, lostIn, overall, tornByReboot } from './overall.js';

/** No container has two lives at once. The versions of a static pod are one pod. */
export function oneLife(histories: History[]): Overall {
  const rulings = histories.flatMap((history) => {
    const containers = group(livesOf(history), ({ pod, container }) => `${pod} ${container}`);
    const pairs = [...containers.values()].flatMap((lives) =>
      lives.slice(1).flatMap((next, index): Judged | [] => {
        const longest = lives.slice(0, index + 1).reduce((a, b) => (b.lastSeen > a.lastSeen ? b : a));
        // A life that was not seen to end had fallen silent, or it would overlap.
        if (longest.death === undefined && next.start >= longest.lastSeen) return [];
        // A restart that came once both were running is no cause of it.
        const restart = afterRestart(history, { ...longest, lastSeen: next.start }, 'kubelet');
        const symptom = next.version === longest.version ? 'one-pod' : `static-versions${restart}`;
        return { ...startedAfter(next, longest), symptom, history, pod: next.pod };
      }),
    );
    return [...pairs, ...tornLogs(history)];
  });
  return overall(rulings, {
    broken: 'Containers had two lives at once',
    held: (count) => `${count} containers ran again, each only after its last life had ended.`,
    none: 'No container ran twice.',
  });
}

/** A process that was asked to stop is not killed before its period ends. */
export function noEarlyKill(histories: History[]): Overall {
  const rulings = histories.flatMap((history): Judged[] => {
    const lives = livesOf(history).filter(({ unheard }) => !unheard);
    const judged = lives.flatMap((life) => {
      const ruling = givenItsPeriod(history, life);
      const symptom = `${life.version === undefined ? 'pod' : 'static-pod'}${afterRestart(history, life, 'kubelet', 'runtime')}`;
      return ruling ? { ...ruling, pod: life.pod, symptom } : [];
    });
    return [...judged, ...tornLogs(history)];
  });
  return overall(rulings, {
    broken: 'Processes were killed before their periods had ended',
    held: (count) => `${count} processes were asked to stop, and each exited by itself or got its period.`,
    none: 'No process was seen to stop.',
  });
}

/** No two live witnesses off the host network report one address. */
export function uniqueAddresses(histories: History[]): Overall {
  const lives = histories
    .flatMap((history) => livesOf(history).map((life) => ({ ...life, history })))
    .filter(({ address }) => address)
    .sort((a, b) => a.start - b.start);
  const holders = new Map<string | undefined, Life>();
  const rulings = lives.map(({ history, ...life }): Judged => {
    const holder = holders.get(life.address);
    if (!holder || life.lastSeen > holder.lastSeen) holders.set(life.address, life);
    const clash = holder && holder.pod !== life.pod && life.start < holder.lastSeen;
    return {
      ...(clash
        ? brokenAt(
            { lane: life.lane, from: life.start },
            `${holder.pod} and ${life.pod} both had ${life.address ?? ''}`,
          )
        : held()),
      history,
      pod: life.pod,
    };
  });
  const several = new Set(lives.map(({ pod }) => pod)).size > 1;
  return overall([...(several ? rulings : []), ...histories.flatMap(tornLogs)], {
    broken: 'Live pods shared an address',
    held: (count) => `${count} lives used ${holders.size} addresses, none at the same time.`,
    none: 'Fewer than two witnesses reported an address.',
  });
}

/** Whole lives can be among the lines that a log has lost. */
export function tornLogs(history: History): Judged[] {
  const reasons = new Set(history.blindSpots('witness').map(({ why }) => why));
  return [...reasons].map((why) => ({ ...notExercised(why), history, lost: !tornByReboot(history) }));
}

/** Nothing where the rule does not apply: to a life that was not stopped, or that something else ended. */
function givenItsPeriod(history: History, life: Life): Judged | undefined {
  const { stopAsked, stopAskedEarliest = stopAsked, term, death, exitCode, lastSeen } = life;
  if (death === undefined) return undefined;
  if (exitCode !== undefined) return term === undefined || stopAsked === undefined ? undefined : { ...held(), history };
  const { leastMs, mostMs, unseen } = periodInForce(new PodHistory(history, life.pod, life.version), life);
  if (endedByForce(history, life) || mostMs <= tolerances.earlyKill.ms) return undefined;
  const doubt = lostIn(history, `podlife could not see what was asked of ${life.lane} before it was killed.`);
  if (stopAsked === undefined || stopAskedEarliest === undefined) return unseen ? doubt : undefined;
  if (lastSeen < stopAskedEarliest) return undefined;
  // The kubelet may have heard of a delete before podlife did.
  const begun = stopBegan(life) ?? Infinity;
  const since = { at: Math.min(stopAsked, begun), earliest: Math.min(stopAskedEarliest, begun), name: 'delete' };
  const ruling = lived(life, since, { atLeast: mostMs });
  const askedBlind = history.timeOf(stopAsked).blind !== undefined;
  if (ruling.answer !== 'broken') return { ...ruling, history, lost: askedBlind };
  // It may have died before it was asked to stop, or have been given a shorter period.
  const excusable = (askedBlind && lastSeen < since.at) || lived(life, since, { atLeast: leastMs }).answer !== 'broken';
  return excusable ? doubt : { ...ruling, history };
}

/** The period that a life had by its end. It is a range where states were seen late, or are still `unseen`. */
export function periodInForce(pod: PodHistory, life: Life): { leastMs: number; mostMs: number; unseen?: boolean } {
  const [{ history }, time] = [pod, life.lastSeen];
  if (!pod.hasSpec) return { leastMs: 0, mostMs: 0 };
  // A probe that fails may have begun the stop, with a period of its own.
  const { livenessProbe, startupProbe } = pod.containerOf(life) ?? {};
  const probes = [livenessProbe, startupProbe].flatMap((probe) => probe ?? []);
  const asked = history.operations('delete').filter(({ name, sentAt }) => name === pod.name && sentAt <= time);
  // Deleting a mirror pod asks nothing of the process.
  const stored = pod.seen.filter(({ at, state }) => !state.mirror && history.timeOf(at).earliest <= time);
  const shortest = (states: typeof stored): number => {
    const periods = [...asked, ...probes, ...states.map(({ state }) => state)].flatMap(
      ({ graceSeconds }) => graceSeconds ?? [],
    );
    return Math.min(pod.periodMs, ...periods.map(seconds));
  };
  const unseen = pod.version === undefined && !pod.gone && history.timeOf(history.now).earliest < time;
  const lostStates = unseen || stored.some(({ afterGap }) => afterGap);
  return {
    leastMs: lostStates ? 0 : shortest(stored),
    mostMs: shortest(stored.filter(({ at }) => at <= time)),
    unseen,
  };
}
