/** Makes lives of what witnesses reported or, where there is none, of what the runtime and the status said. */
import { max, min } from 'd3-array';
import { type Report, type Seen, stallMs } from '../history/entries.js';
import type { History, Reported } from '../history/history.js';
import type { Performed } from '../history/operations.js';
import type { ContainerState } from '../history/states.js';
import { type Span, type Time, joinSpans, seconds, touching } from '../support/duration.js';
import { identitiesOf, uidAskedAt, uidStartedAt } from './identity.js';
import type { Life, Mark } from './life.js';

/** The one static pod that is not podlife's, and whose process it follows. */
export const apiServerName = 'kube-apiserver';
/** With these the kubelet and the runtime say that they do not know how a container ended. */
export const unknownReasons = ['ContainerStatusUnknown', 'Unknown'];

/** Reports that repeat for as long as the witness lives. */
const repeating = ['network', 'served', 'dropped'];
/** The API gives a container's end in whole seconds, and the runtime notes it a moment after the death. */
const finishedAtErrorMs = 3000;
const startErrorCode = 128;
/** From a container's first process to its witness's first line. */
const firstLineMs = 2000;

/** Every life that a witness told of, or those under one pod's name, oldest first. */
export function livesOf(history: History, pod?: string): Life[] {
  return history.derived(`lives of ${pod ?? 'all'}`, () =>
    history.processes
      .filter((process) => process.pod === (pod ?? process.pod) && startOf(process) !== undefined)
      .map((process) => lifeOf(history, process))
      .sort((a, b) => a.start - b.start),
  );
}

/** Every life that these states of pods show, oldest first. The runtime's account of one is taken over its status. */
export function livesShownIn(history: History, states: Seen<'Pod'>[]): Life[] {
  const lives = new Map<string, Life>();
  for (const { name: pod, uid, state } of states) {
    const { node = '', containers } = state;
    for (const { name: container, init, previous, ...current } of containers) {
      const isKnown = current.is !== 'waiting' && !unknownReasons.includes(current.reason ?? '');
      for (const shown of [previous, isKnown ? current : undefined]) {
        const { id: containerId, finishedAt, exitCode, reason } = shown ?? {};
        const startedAt = shown && !failedToStart(shown) ? (shown.startedAt ?? finishedAt) : finishedAt;
        if (containerId === undefined || startedAt === undefined) continue;
        const earlier = lives.get(containerId);
        if (earlier && (earlier.death !== undefined || finishedAt === undefined)) continue;
        const told = history.snapshots('container-run', containerId).at(-1)?.shows;
        const [start, death] = [told?.startedAt ?? earlier?.start ?? startedAt, told?.finishedAt ?? finishedAt];
        lives.set(containerId, {
          lane: containers.length === 1 ? history.short(pod) : `${history.short(pod)}/${container}`,
          pod,
          uid,
          container,
          containerId,
          init,
          node,
          start,
          death,
          lastSeen: death ?? start,
          marks: [],
          ...(told ? { source: 'runtime', precisionMs: 0 } : { source: 'status', precisionMs: 1000 }),
          exitCode: told?.exitCode ?? exitCode,
          reason,
          ...surroundingsOf(history, { pod, uid, node }, { from: start, to: death ?? history.now }, []),
        });
      }
    }
  }
  return [...lives.values()].sort((a, b) => a.start - b.start);
}

/** The status of a container that the runtime could not start says that it started in 1970. */
function failedToStart({ startedAt = Infinity, exitCode }: Pick<ContainerState, 'startedAt' | 'exitCode'>): boolean {
  return exitCode === startErrorCode && startedAt < seconds(3600);
}

/** The status's reason for this death. A witness that fell silent as it exhausted its memory was OOM-killed. */
function reasonOfDeath(
  history: History,
  { pod, reports, alive }: Reported,
  container: string,
  death: number,
): string | undefined {
  const outgrew = reports.find(({ event, detail }) => event === 'exhaust' && detail === 'memory');
  if (outgrew && alive.every(({ to }) => to <= outgrew.at)) return 'OOMKilled';
  return history
    .seen('Pod', pod)
    .flatMap(({ state }) => state.containers.filter(({ name }) => name === container))
    .flatMap((state) => [state, state.previous])
    .find((run) => Math.abs((run?.finishedAt ?? Infinity) - death) <= finishedAtErrorMs && run?.reason)?.reason;
}

/** Why some of what a pod's witnesses reported in this time may be missing. */
export function unheard(history: History, subjects: (string | undefined)[], { from, to }: Span): string | undefined {
  return touching(history.blindSpots('witness'), from, to).find(({ subject }) => subjects.includes(subject))?.why;
}

/** When a pod was first asked to stop. With no `uid`, any pod of that name. */
export function stopAsked(
  history: History,
  pod: string,
  { version, uid, start }: Partial<Pick<Life, 'version' | 'uid' | 'start'>>,
): Time | undefined {
  if (version !== undefined) return manifestWent(history, pod, version, start);
  const isOwn = (operation: Performed<'delete' | 'evict'>): boolean =>
    operation.outcome === 'done' &&
    operation.kind === 'Pod' &&
    operation.name === pod &&
    (uid === undefined || uidAskedAt(history, operation, operation.sentAt) === uid);
  const asked = history.operations('delete', 'evict').filter(isOwn).map(timeOfOperation)[0];
  const states = identitiesOf(history, pod).flatMap((each) => (each.uid === (uid ?? each.uid) ? each.states : []));
  const deleting = states.find((seen) => seen.deleting ?? seen.gone);
  const seen = deleting && history.timeOf(deleting.at);
  return asked && (!seen || seen.at >= asked.earliest) ? asked : seen;
}

/** A version can be written again after its removal. `start` picks a life's own write, by default the first. */
function manifestWent(history: History, pod: string, version: string, start = -Infinity): Time | undefined {
  const changes = history
    .operations('write-manifest', 'remove-manifest', 'edit-api-server')
    .filter((change) => change.outcome === 'done' && ('pod' in change ? change.pod : apiServerName) === pod);
  const versionAfter = (change: (typeof changes)[number]): string | undefined =>
    change.op === 'edit-api-server' ? 'new' : change.op === 'write-manifest' ? change.version : undefined;
  const writes = changes.filter((change) => versionAfter(change) === version);
  const written = writes.findLast(({ sentAt }) => sentAt <= start) ?? writes[0];
  const isRemoval = (change: (typeof changes)[number]): boolean =>
    change.op === 'remove-manifest'
      ? change.version === version
      : versionAfter(change) !== version && (written !== undefined || version === 'old');
  const went = changes.filter(({ id }) => id > (written?.id ?? -Infinity)).find(isRemoval);
  if (went) return timeOfOperation(went);
  // The clean-up removes a manifest by undoing its writing.
  const undoneAt = min(changes, (change) => (change.op === 'write-manifest' ? change.undoneAt : undefined));
  return undoneAt === undefined
    ? undefined
    : { earliest: Math.min(history.end?.at ?? undoneAt, undoneAt), at: undoneAt };
}

function timeOfOperation({ sentAt, answeredAt = sentAt }: Performed): Time {
  return { earliest: sentAt, at: answeredAt };
}

function startOf({ reports }: Reported): Report | undefined {
  return reports.find(({ event }) => event === 'start');
}

function spanOf({ reports, alive }: Reported): Span {
  // A postStart hook races its container, so its reports can be filed under the previous life.
  const own = reports.filter(({ event }) => !event.startsWith('poststart'));
  const times = [...own.map(({ at }) => at), ...alive.flatMap(({ from, to }) => [from, to])];
  return { from: min(times) ?? NaN, to: max(times) ?? NaN };
}

function lifeOf(history: History, process: Reported): Life {
  const { node, pod, who, reports, alive } = process;
  const [container = '', version] = who.split('@');
  const { from: start, to: lastSeen } = spanOf(process);
  // Older records have no UID here.
  const [network = '', ownUid] = (startOf(process)?.detail ?? '').split('uid=');
  const [address, peerLink] = network.split(' ');
  const exit = reports.find(({ event }) => event === 'exit');
  const { dead, silences, cutOff } = endOf(history, process, lastSeen);
  const seenUid = identitiesOf(history, pod).find((each) => each.uid === ownUid)?.uid;
  const uid = version === undefined ? (seenUid ?? uidStartedAt(history, pod, node, start)) : undefined;
  const gaps = alive.slice(1).map((span, index) => ({ from: alive[index]?.to ?? span.from, to: span.from }));
  const watched = { from: start, to: lastSeen + stallMs };
  return {
    lane: `${history.short(pod, node)}${container === 'main' ? '' : `/${container}`}${version ? ` (${version})` : ''}`,
    pod,
    uid,
    container,
    version,
    node,
    start,
    lastSeen,
    source: 'witness',
    precisionMs: 0,
    address: address || undefined,
    peerLink: Number(peerLink) || undefined,
    term: reports.find(({ event }) => event === 'term')?.at,
    death: exit || dead ? lastSeen : undefined,
    exitCode: exit && Number(exit.detail),
    reason: dead && !exit ? reasonOfDeath(history, process, container, lastSeen) : undefined,
    marks: marksIn(reports),
    unheard: cutOff ?? unheard(history, [node, pod], watched),
    ...surroundingsOf(history, { pod, uid, version, node }, watched, [...gaps, ...(exit ? [] : silences)]),
  };
}

/** What was asked of its pod, and what befell its machine and the API in this time. */
function surroundingsOf(
  history: History,
  life: Pick<Life, 'pod' | 'uid' | 'version' | 'node'>,
  { from, to }: Span,
  ownStalls: Span[],
): Pick<Life, 'stopAsked' | 'stopAskedEarliest' | 'stalls' | 'overloads' | 'outages'> {
  const asked = stopAsked(history, life.pod, { ...life, start: from });
  const nodeStalls = history.all('stall').filter(({ node }) => node === life.node);
  return {
    stopAsked: asked?.at,
    stopAskedEarliest: asked?.earliest,
    stalls: joinSpans(touching([...ownStalls, ...nodeStalls], from, to)),
    overloads: touching(history.overloads(life.node), from, to).map((span) => ({ ...span })),
    outages: history.outages(from, to),
  };
}

/** Silence alone is never taken for death. */
function endOf(
  history: History,
  { node, pod, who, life }: Reported,
  lastSeen: number,
): { dead: boolean; silences: Span[]; cutOff?: string } {
  const isOwn = (other: { pod: string; who: string }): boolean => other.pod === pod && other.who === who;
  const laterStarts = history.processes
    .filter((other) => isOwn(other) && other.node === node)
    .map((other) => spanOf(other).from);
  const nextStart = Math.min(...laterStarts.filter((start) => start > lastSeen));
  const probes = history.all('probe').filter((probe) => isOwn(probe) && probe.at >= lastSeen);
  const silences = probes
    .filter(({ running, at }) => running && at > lastSeen + stallMs && at < nextStart - firstLineMs)
    .map(({ at }) => ({ from: lastSeen, to: at }));
  if (nextStart < Infinity || probes.some(({ running }) => !running)) return { dead: true, silences };

  const log = history.all('log-ended').find((ended) => isOwn(ended) && ended.life === life);
  if (!log) return { dead: false, silences };
  const states = history.seen('Pod', pod);
  const finishedAt = states
    .flatMap(({ state }) => state.containers.flatMap((container) => [container, container.previous]))
    .find((run) => run?.id === log.containerId && run.finishedAt)?.finishedAt;
  if (finishedAt !== undefined && finishedAt - lastSeen > finishedAtErrorMs)
    return { dead: false, silences, cutOff: `The container of ${pod} ran on after its log had ended.` };
  return { dead: finishedAt !== undefined || states.some(({ gone }) => gone), silences };
}

function marksIn(reports: Report[]): Mark[] {
  const marks: Mark[] = [];
  const latest = new Map<string, Mark | undefined>();
  for (const { event, at, detail, count } of reports) {
    if (['start', 'term', 'exit'].includes(event)) continue;
    const key = `${event} ${detail}`;
    const repeat = latest.get(key);
    if (repeat) Object.assign(repeat, { at, count: (repeat.count ?? 1) + 1 });
    else if (latest.has(key)) {
      const mark = { event, at, detail, count: count ?? 2 };
      marks.push(mark);
      latest.set(key, mark);
    } else {
      marks.push({ event, at, detail });
      if (repeating.includes(event)) latest.set(key, undefined);
    }
  }
  return marks;
}
