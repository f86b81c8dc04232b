/** Waits about the networks of pods. */
import { group, max } from 'd3-array';
import type { History } from '../history/history.js';
import type { Performed } from '../history/operations.js';
import type { CniCall } from '../history/states.js';
import { looksAt } from '../model/evidence.js';
import type { Life } from '../model/life.js';
import { livesOf } from '../model/lives.js';
import type { PodHistory } from '../model/pod.js';
import { type Time, touching } from '../support/duration.js';
import { faultsLifted, outageEnds } from './pods.js';
import { listed } from './ruling.js';
import { tolerances } from './tolerances.js';
import { type Waited, latestOf, seenInLog, seenInSnapshots, timeFrom } from './waits.js';
import { livesOfWorkload, podsOf, replicasOf } from './workloads.js';

/** A witness beats four times a second, so one that has been silent this long is not running. */
const silentMs = 3000;

/** The CNI calls of the pods whose full names begin so. */
export function cniCalls(history: History, prefix: string): CniCall[] {
  history.require('the CNI calls');
  return history.all('cni').filter(({ pod }) => pod.startsWith(prefix));
}

/** Whether a repeated DEL reached each plugin. */
export function replayed(history: History, { pod, plugins, sentAt }: Performed<'repeat-del'>): boolean {
  const calls = cniCalls(history, pod).filter(
    ({ origin, at }) => origin === 'replay' && at > sentAt - tolerances.clocks.ms,
  );
  return plugins.every((path) => calls.some(({ plugin }) => path.endsWith(`/${plugin}`)));
}

/** Whether the CNI recorder was seen in place at or after this time, and so had missed no call until then. */
export function recordedUntil(history: History, time: number): boolean {
  const looks = history.snapshots('cni-recorder');
  const look = looks.find(({ at }) => at >= time);
  return look !== undefined && looks.every(({ at, shows }) => at > look.at || shows.inPlace);
}

/** Until each of its sandboxes, but those `spared`, has had a DEL that succeeded and freed its lease. */
export function tornDown(pod: PodHistory, { from, spared = [] }: { from?: number; spared?: string[] } = {}): Waited {
  const { history, lane } = pod;
  const calls = pod.cniCalls.filter((call) => call.origin !== 'replay' && !spared.includes(call.sandbox));
  const sandboxes = [...new Set(calls.filter(({ command }) => command === 'ADD').map(({ sandbox }) => sandbox))];
  // A DEL goes through the plugins backwards, so the first plugin's is the last step.
  const first = history.done('record-cni')[0]?.answer.plugins[0] ?? '';
  const deletes = calls.filter(({ command, plugin, ok }) => command === 'DEL' && ok && first.endsWith(`/${plugin}`));
  const undone = sandboxes.map((sandbox) => deletes.find((call) => call.sandbox === sandbox && call.lease !== 'held'));
  const undeleted = sandboxes.filter((sandbox) => !deletes.some((call) => call.sandbox === sandbox));
  const leased = sandboxes.filter((sandbox) => calls.findLast((call) => call.sandbox === sandbox)?.lease === 'held');
  const at = undone.every(Boolean) ? max(undone, (call) => call?.at) : undefined;
  const lastSeen = `${undeleted.length} of ${sandboxes.length} sandboxes with no DEL that succeeded, and ${leased.length} holding an address.`;
  const question = {
    what: `every ADD of ${lane} to be undone`,
    measure: 'wait for DEL',
    lane,
    from: from ?? freeToTearDown(pod, at),
    limitMs: history.budgetMs('removal'),
  };
  const wait = withLostCalls(pod, seenInLog(history, question, at, lastSeen));
  if (at !== undefined) return wait;

  // A DEL that did not come is evidence only for as long as the recorder is known to have been there.
  const confirmed = history.snapshots('cni-recorder').findLast(({ at: time }) => recordedUntil(history, time));
  const earliest = Math.min(wait.earliest ?? Infinity, sandboxes.length > 0 ? (confirmed?.began ?? 0) : 0);
  const replaced = history.snapshots('cni-recorder').some(({ shows }) => !shows.inPlace);
  const blind = replaced
    ? 'The network plugin replaced the CNI recorder.'
    : sandboxes.length === 0 && 'No ADD was recorded.';
  const overloadedMs = isForgottenByRuntime(pod) ? 0 : wait.overloadedMs;
  return { ...wait, earliest: Math.max(earliest, wait.from), blind: blind || wait.blind, overloadedMs };
}

/** Only a runtime that knows a sandbox can send its DEL. After that the DEL is lost, and not late for an overload. */
function isForgottenByRuntime(pod: PodHistory): boolean {
  const look = looksAt(pod).at(-1);
  return look?.shows.sandboxes === 0 && look.began > (pod.gone?.at ?? Infinity);
}

/**
 * When it had no more use for a network, and its node could take that down. A sandbox that died with its node waits
 * for the kubelet's garbage collection, which comes each minute from the kubelet's start.
 */
function freeToTearDown(pod: PodHistory, tornDownAt: number | undefined): Time {
  const { history, name, version, stopAsked, ended } = pod;
  // The versions of a static pod have their sandboxes in common.
  const lastProcess = max(version === undefined ? pod.heard : livesOf(history, name), ({ lastSeen }) => lastSeen);
  // A pod that is between two runs keeps its sandbox until it is asked to stop, or the kubelet ends it for a reason.
  const hadEnded = ended !== undefined && ended.at <= (stopAsked?.at ?? Infinity);
  const endedByKubelet = ended?.state.reason === undefined ? undefined : history.timeOf(ended.at);
  const stopped = hadEnded ? endedByKubelet : stopAsked;
  return latestOf(
    timeFrom(lastProcess ?? stopAsked ?? history.now),
    stopped ?? timeFrom(-Infinity),
    faultsLifted(history, name),
    ...outageEnds(pod, timeFrom(tornDownAt ?? Infinity)),
  );
}

/** A torn log may have lost a DEL or, unless a process ran on through the tear, the ADD of one more sandbox. */
function withLostCalls(pod: PodHistory, wait: Waited): Waited {
  const { history, heard } = pod;
  const made = history.operations('create').find(({ name }) => name === pod.name)?.sentAt ?? history.begin.at;
  const tears = pod.tears(made, pod.gone?.at);
  if (tears[0] === undefined) return wait;
  const hidesNoAdd = tears.every(({ from, to }) =>
    heard.some(({ start, lastSeen }) => start <= from && to <= lastSeen),
  );
  const earliest = Math.min(wait.earliest ?? Infinity, tears[0].from);
  return { ...wait, at: hidesNoAdd ? wait.at : undefined, earliest, blind: tears[0].why };
}

/** Until the node holds none of these lines of its network state. */
export function networkReleased(history: History, node: string, things: string[], from: Time | number): Waited {
  const question = {
    what: `${node} to release the network of dead pods`,
    measure: 'gone to released',
    lane: `node/${node}`,
    from,
    limitMs: history.budgetMs('removal'),
  };
  return seenInSnapshots(history, question, ['network', node], (network) => {
    const left = network.things.filter((thing) => things.includes(thing));
    return left.length === 0 ? undefined : listed(left);
  });
}

/** The Deployments that the `traffic` fixture made to send it. */
export function senders(history: History): { name: string; replicas: number }[] {
  return history
    .done('create')
    .filter(({ kind, name }) => kind === 'Deployment' && /^net\d+$/.test(history.short(name)))
    .map(({ name }) => ({ name, replicas: replicasOf(history, name) }));
}

/** Until the latest round of every sender, begun after `from`, has reached everything. */
export function trafficFlows(history: History, from: number, lane = `node/${history.begin.node ?? ''}`): Waited {
  const workloads = senders(history).map((sender) => ({ ...sender, lives: livesOfWorkload(history, sender.name) }));
  const tears = history.blindSpots('witness');
  const rounds = history
    .all('report')
    .filter(({ event, at }) => event === 'network' && at > from)
    .sort((a, b) => a.at - b.at);
  const latest = new Map<string, { at: number; detail: string }>();
  const problemOf = ({ lane: pod, node, ...life }: Life): string[] => {
    const round = latest.get(life.pod);
    if (!round || round.at < life.start) return [`${pod} on ${node} has not finished a round`];
    if (round.detail === 'ok') return [];
    return [
      `${pod} on ${node} ${round.detail.startsWith('route') ? 'has no default route' : `cannot reach: ${round.detail}`}`,
    ];
  };
  const problemsAt = (time: number): string[] =>
    workloads.flatMap(({ name, replicas, lives }) => {
      const running = lives.filter(
        ({ start, lastSeen }) => start <= time && lastSeen > Math.max(from, time - silentMs),
      );
      const missing = `only ${running.length} of ${replicas} pods of ${history.short(name)} run`;
      return [...(running.length < replicas ? [missing] : []), ...running.flatMap(problemOf)];
    });

  const flowing = rounds.find((round) => {
    // A round that failed may be among the lines that were lost.
    for (const [pod, { at }] of latest) if (touching(tears, at, round.at).length > 0) latest.delete(pod);
    latest.set(round.pod, round);
    return problemsAt(round.at).length === 0;
  });
  const question = {
    what: 'every pod to reach the API, a Service, DNS and a pod on another node',
    measure: 'time to traffic',
    lane,
    from,
    limitMs: history.budgetMs('recovery'),
  };
  const wait = seenInLog(
    history,
    question,
    workloads.length > 0 ? flowing?.at : undefined,
    listed(problemsAt(history.now)),
  );
  // They were all there before any disruption, so one that is missing is missing from the record.
  const areKnown =
    workloads.length > 0 && workloads.every(({ name, replicas }) => podsOf(history, name).length >= replicas);
  return areKnown || wait.at !== undefined
    ? wait
    : { ...wait, earliest: from, blind: 'The API did not show every sender.' };
}

/** The calls about the first of its sandboxes that still has its address. */
export function leakedSandbox(pod: PodHistory): CniCall[] {
  const calls = pod.cniCalls.filter(({ origin }) => origin !== 'replay');
  const isUndone = (own: CniCall[]): boolean =>
    own.some(({ command, ok, lease }) => command === 'DEL' && ok && lease !== 'held');
  return [...group(calls, ({ sandbox }) => sandbox).values()].find((own) => !isUndone(own)) ?? [];
}
