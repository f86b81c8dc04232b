/** Makes lives of what witnesses reported. */
import { max, min } from 'd3-array';
import { type Report, stallMs } from '../history/entries.js';
import type { History, Reported } from '../history/history.js';
import { type Span, type Time, joinSpans, touching } from '../support/duration.js';
import type { Life, Mark } from './life.js';

/** Reports that repeat for as long as the witness lives. */
const repeating = ['network', 'served', 'dropped'];
/** The API gives a container's end in whole seconds, and the runtime notes it a moment after the death. */
const finishedAtErrorMs = 3000;
/** From a container's first process to its witness's first line. */
const firstLineMs = 2000;

/** Every life, or those of one pod, oldest first. */
export function livesOf(history: History, pod?: string): Life[] {
  return history.processes
    .filter((process) => process.pod === (pod ?? process.pod) && startOf(process) !== undefined)
    .map((process) => lifeOf(history, process))
    .sort((a, b) => a.start - b.start);
}

/** Why some of what a pod's witnesses reported in this time may be missing. */
export function unheard(history: History, subjects: (string | undefined)[], { from, to }: Span): string | undefined {
  return touching(history.blindSpots('witness'), from, to).find(({ subject }) => subjects.includes(subject))?.why;
}

/** When a pod, or one version of a static pod, was first asked to stop. */
export function stopAsked(history: History, pod: string, version?: string): Time | undefined {
  const done = history.operations().filter(({ outcome }) => outcome === 'done');
  const asks = done.filter((operation, index) => {
    if (operation.op === 'edit-api-server') return pod === 'kube-apiserver' && version === 'old';
    if (operation.op === 'delete' || operation.op === 'evict')
      return version === undefined && operation.kind === 'Pod' && operation.name === pod;
    if (operation.op === 'remove-manifest') return operation.pod === pod && operation.version === version;
    if (operation.op !== 'write-manifest' || operation.pod !== pod || operation.version === version) return false;
    return done
      .slice(0, index)
      .some((earlier) => earlier.op === 'write-manifest' && earlier.pod === pod && earlier.version === version);
  });
  const times = asks.map(({ sentAt, answeredAt = sentAt }) => ({ earliest: sentAt, at: answeredAt }));
  // Deleting a mirror pod asks nothing of the process.
  const deleting = version === undefined && history.seen('Pod', pod).find((seen) => seen.deleting ?? seen.gone);
  if (deleting) times.push(history.timeOf(deleting.at));
  const [first] = times;
  const seenFirst = times.at(-1);
  return first && seenFirst && seenFirst.at < first.earliest ? seenFirst : first;
}

function startOf({ reports }: Reported): Report | undefined {
  return reports.find(({ event }) => event === 'start');
}

function spanOf({ reports, alive }: Reported): Span {
  // A postStart hook races its container, and can take the life before for its own.
  const own = reports.filter(({ event }) => !event.startsWith('poststart'));
  const times = [...own.map(({ at }) => at), ...alive.flatMap(({ from, to }) => [from, to])];
  return { from: min(times) ?? NaN, to: max(times) ?? NaN };
}

function lifeOf(history: History, process: Reported): Life {
  const { node, pod, who, reports, alive } = process;
  const [container = '', version] = who.split('@');
  const { from: start, to: lastSeen } = spanOf(process);
  const [address, peerLink] = (startOf(process)?.detail ?? '').split(' ');
  const exit = reports.find(({ event }) => event === 'exit');
  const { dead, silences, cutOff } = endOf(history, process, lastSeen);
  const asked = stopAsked(history, pod, version);
  const during = <S extends Span>(spans: S[]): S[] => touching(spans, start, lastSeen + stallMs);
  const gaps = alive.slice(1).map((span, index) => ({ from: alive[index]?.to ?? span.from, to: span.from }));
  const nodeStalls = history.all('stall').filter((stall) => stall.node === node);
  return {
    lane: `${history.short(pod, node)}${container === 'main' ? '' : `/${container}`}${version ? ` (${version})` : ''}`,
    pod,
    container,
    version,
    node,
    address: address || undefined,
    peerLink: Number(peerLink) || undefined,
    start,
    stopAsked: asked?.at,
    stopAskedEarliest: asked?.earliest,
    term: reports.find(({ event }) => event === 'term')?.at,
    lastSeen,
    death: exit || dead ? lastSeen : undefined,
    exitCode: exit && Number(exit.detail),
    marks: marksIn(reports),
    stalls: joinSpans(during([...gaps, ...nodeStalls, ...(exit ? [] : silences)])),
    overloads: during(history.overloads(node)).map((span) => ({ ...span })),
    outages: history.outages(start, lastSeen + stallMs),
    unheard: cutOff ?? unheard(history, [node, pod], { from: start, to: lastSeen + stallMs }),
  };
}

/** Silence alone is never taken for death. */
function endOf(
  history: History,
  { pod, who, life }: Reported,
  lastSeen: number,
): { dead: boolean; silences: Span[]; cutOff?: string } {
  const isOwn = (other: { pod: string; who: string }): boolean => other.pod === pod && other.who === who;
  const laterStarts = history.processes.filter(isOwn).map((other) => spanOf(other).from);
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
    else if (latest.has(key)) latest.set(key, marks[marks.push({ event, at, detail, count: count ?? 2 }) - 1]);
    else {
      marks.push({ event, at, detail });
      if (repeating.includes(event)) latest.set(key, undefined);
    }
  }
  return marks;
}
