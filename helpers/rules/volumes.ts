/** Waits and rules about CSI volumes. podlife's own have the full name of their claim. */
import { max } from 'd3-array';
import type { History } from '../history/history.js';
import type { CsiCall, VolumeCall } from '../history/states.js';
import type { Life } from '../model/life.js';
import { modelOf } from '../model/model.js';
import { laneOf } from '../model/outline.js';
import type { PodHistory } from '../model/pod.js';
import { type Time, formatSeconds, touching } from '../support/duration.js';
import { premise } from '../support/premise.js';
import { type Ruling, broken, brokenAt, held, listed, notExercised } from './ruling.js';
import { tolerances } from './tolerances.js';
import { type Waited, firstLook, latestOf, seenInLog, seenInSnapshots, timeFrom } from './waits.js';

/** What the calls so far may have left mounted. */
interface Mounted {
  staged: boolean;
  publishedTo: Set<string | undefined>;
}

export function csiCalls(history: History, volume: string): CsiCall[] {
  history.require('the CSI calls');
  return history.all('csi').filter((call) => call.volume === volume);
}

function laneOfVolume(history: History, volume: string): string {
  return laneOf(history, 'PersistentVolumeClaim', volume);
}

/** A call that timed out, or has not ended, may have taken effect. One that failed for good has not. */
function mountedAfter(calls: CsiCall[]): Mounted {
  const mounted: Mounted = { staged: false, publishedTo: new Set() };
  const failed = new Set(calls.filter(({ step }) => step === 'failed').map(({ id }) => id));
  for (const { call, podUid, step } of calls.filter(({ id }) => !failed.has(id))) {
    if (call === 'stage') mounted.staged = true;
    if (call === 'publish') mounted.publishedTo.add(podUid);
    if (call === 'unpublish' && step === 'done') mounted.publishedTo.delete(podUid);
    if (call === 'unstage' && step === 'done') mounted.staged = false;
  }
  return mounted;
}

/** The pods that were made with this claim. */
export function usersOf(history: History, claim: string): PodHistory[] {
  return modelOf(history).apiPods.filter((pod) => pod.hasSpec && pod.spec.claims?.includes(claim));
}

/** Until when the scenario had the driver down, or had calls about this volume fail or hang. */
export function csiFaultsLifted(history: History, volumes: string[]): Time {
  const changes = history.operations('fail-csi');
  const last = changes.findLastIndex(
    ({ faults: { down, calls = [] } }) =>
      down ?? calls.some(({ volume, does }) => volumes.includes(volume) && does !== 'time-out'),
  );
  const [fault, next] = [changes[last], changes[last + 1]];
  if (!fault) return timeFrom(-Infinity);
  const at = next?.answeredAt ?? fault.undoneAt ?? history.now;
  return { earliest: next?.sentAt ?? history.timeOf(at, ['podlife']).earliest, at };
}

/** Until every publish and stage is undone. It runs from when its last pod had been deleted and had no process left. */
export function volumeUndone(history: History, volume: string): Waited {
  const [calls, users, lane] = [csiCalls(history, volume), usersOf(history, volume), laneOfVolume(history, volume)];
  premise(calls.length > 0, `The driver logged no call about ${lane}.`);
  premise(users.length > 0 && users.every(({ stopAsked }) => stopAsked), `Not every pod of ${lane} was deleted.`);
  const lastAlive =
    max(
      users.flatMap(({ heard }) => heard),
      ({ lastSeen }) => lastSeen,
    ) ?? -Infinity;
  const ends = [
    ...users.flatMap(({ stopAsked }) => stopAsked ?? []),
    ...history.done('restart'),
    ...history.done('reboot'),
  ];
  const question = {
    what: `every publish and stage of ${lane} to be undone`,
    measure: 'wait for unstage',
    lane,
    from: latestOf(timeFrom(lastAlive), csiFaultsLifted(history, [volume]), ...ends),
    limitMs: history.budgetMs('removal'),
  };
  const { staged, publishedTo } = mountedAfter(calls);
  const left = [publishedTo.size > 0 && 'published', staged && 'staged'].filter(Boolean).join(' and ');
  const wait = seenInLog(history, question, left ? undefined : calls.at(-1)?.at, `it is still ${left}`);
  const why = lostCalls(history);
  return why === undefined ? wait : { ...wait, at: undefined, earliest: wait.from, blind: why };
}

/** It is staged before it is published, and unstaged only once it is published to no pod. */
export function callsInOrder(history: History, volume: string): Ruling {
  const [calls, lane, why] = [csiCalls(history, volume), laneOfVolume(history, volume), lostCalls(history)];
  if (why !== undefined) return notExercised(why);
  for (const [index, { call, step, at }] of calls.entries()) {
    if (step !== 'began') continue;
    const before = calls.slice(0, index);
    const lastStaging = before.findLast((each) => each.step === 'done' && ['stage', 'unstage'].includes(each.call));
    if (call === 'publish' && lastStaging?.call !== 'stage')
      return brokenAt({ lane, from: at }, `${lane} was published while it was not staged.`);
    if (call === 'unstage' && mountedAfter(before).publishedTo.size > 0)
      return brokenAt({ lane, from: at }, `${lane} was unstaged while it was still published to a pod.`);
  }
  return calls.length > 0 ? held() : notExercised(`The driver logged no call about ${lane}.`);
}

/** The first such call came only once the process had ended. An unpublish is that of the process's own pod. */
export function calledAfterExit(pod: PodHistory, life: Life, volume: string, call: 'unpublish' | 'unstage'): Ruling {
  const { history, uid } = pod;
  const lane = laneOfVolume(history, volume);
  const first = csiCalls(history, volume).find(
    (each) => each.call === call && each.at > life.start && (each.podUid ?? uid) === uid,
  );
  if (!first) return notExercised(`No ${call} of ${lane} was logged.`);
  const ms = first.at - life.lastSeen;
  const measure = { name: `death to ${call}`, lane: life.lane, from: life.lastSeen, ms, minMs: 0 };
  if (ms < 0)
    return broken(
      `The ${call} of ${lane} came ${formatSeconds(-ms)} before ${life.lane} exited (allowed: only after it).`,
      measure,
    );
  const why = life.unheard ?? lostCalls(history);
  if (why !== undefined) return notExercised(why);
  if (life.death === undefined) return notExercised(`${life.lane} was not watched until its death.`);
  return life.stalls.some(({ from, to }) => from <= first.at && first.at <= to)
    ? notExercised(`The machine stalled between the last heartbeat of ${life.lane} and the ${call}.`)
    : held('', measure);
}

/** The pod stayed in the API until its volume had been unpublished. */
export function goneAfterUnpublish({ history, uid, gone, lane }: PodHistory, volume: string): Ruling {
  const calls = csiCalls(history, volume).filter(({ call, podUid }) => call === 'unpublish' && podUid === uid);
  const last = calls.find(({ step }) => step === 'done') ?? calls.at(-1);
  if (!gone || !last) return notExercised(`${lane} was not seen to go, or no unpublish was logged.`);
  if (last.at - gone.at > tolerances.clocks.ms)
    return brokenAt(
      { lane, from: gone.at, to: last.at },
      `${lane} went from the API ${formatSeconds(last.at - gone.at)} before its volume was unpublished.`,
    );
  if (last.step !== 'done') return notExercised('No unpublish was seen to succeed.');
  return last.at - gone.earliest > tolerances.clocks.ms
    ? notExercised(`podlife could not see when ${lane} went.`)
    : held();
}

/** Since this time, and before the process started, the volume was staged and then published, and neither was undone. */
export function mountedBeforeStart(history: History, volume: string, since: number, life: Life): Ruling {
  const calls = csiCalls(history, volume).filter(({ at, step }) => step === 'done' && since < at && at < life.start);
  const lastOf = (...kinds: VolumeCall[]): number =>
    calls.findLastIndex(({ call }) => kinds.some((kind) => kind === call));
  const [stage, publish] = [calls.findIndex(({ call }) => call === 'stage'), lastOf('publish')];
  const isStaged = stage >= 0 && stage < publish && lastOf('unstage') < lastOf('stage');
  if (isStaged && lastOf('unpublish') < publish) return held();
  const [tear] = touching(history.blindSpots('witness'), since, life.start);
  if (tear) return notExercised(tear.why);
  const missing = publish < 0 || lastOf('unpublish') > publish ? 'published' : 'staged';
  return brokenAt(
    { lane: life.lane, from: life.start },
    `${life.lane} started while ${laneOfVolume(history, volume)} was not ${missing}.`,
  );
}

/** Until a claim's volume, of any CSI driver, has no mount on the node and no VolumeAttachment to it. */
export function volumeReleased(history: History, claim: string): Waited {
  const lane = laneOfVolume(history, claim);
  const looks = history.snapshots('csi-release', claim);
  const question = {
    what: `the mounts and the attachment of ${lane} to go`,
    measure: 'last use to released',
    lane,
    from: firstLook(history, looks),
    limitMs: history.budgetMs('removal'),
  };
  return seenInSnapshots(history, question, ['csi-release', claim], ({ staged, published, attachments = [] }) => {
    const left = [
      ...published.map((path) => `mount ${path}`),
      ...staged.map((path) => `staging mount ${path}`),
      ...attachments.map((name) => `VolumeAttachment ${name}`),
    ];
    return left.length === 0 ? undefined : listed(left);
  });
}

/** The driver writes to the witnesses' log, so a tear there may have lost calls. */
function lostCalls(history: History): string | undefined {
  return history.blindSpots('witness').find(({ subject }) => subject === history.begin.node)?.why;
}
