/** What the client's requests show of a workload's ports. */
import { group, max, min, sum } from 'd3-array';
import type { Dialling, Requests, ServicePort } from '../../history/application.js';
import type { History } from '../../history/history.js';
import type { WorkloadHistory } from '../../model/workload.js';
import { type Span, formatSeconds, overlapMs, touching } from '../../support/duration.js';
import { premise } from '../../support/premise.js';
import { type Ruling, allOf, brokenAt, held, heldBut, notExercised } from '../ruling.js';
import { type Waited, waited } from '../waits.js';

const ways: Record<Dialling, string> = {
  new: 'requests on new connections',
  'kept-alive': 'requests on kept-alive connections',
  connect: 'connections',
};
/** The client's clock is read anew from each line, which can shift one second against the next. */
const seamMs = 500;

export type Drop = Requests['dropped'][number] & { how: Dialling };

const isClean = ({ served, dropped }: Requests): boolean => served > 0 && dropped.length === 0;

/** With what it answered, if the client has asked it what it speaks. */
function asAsked(history: History, port: ServicePort): ServicePort {
  const asked = history.all('asked').find((each) => each.port === port.name);
  return port.isUnknown ? { ...port, protocol: asked?.protocol ?? 'tcp', path: asked?.path ?? port.path } : port;
}

/** False while the client has yet to find out what it speaks. */
export function isAsked(history: History, { name, isUnknown }: ServicePort): boolean {
  return !isUnknown || history.all('asked').some(({ port }) => port === name);
}

/** For each way of dialling the port, its seconds in order. */
function secondsOf(history: History, port: ServicePort): Requests[][] {
  const { name, protocol } = asAsked(history, port);
  const hows: Dialling[] = protocol === 'tcp' ? ['connect'] : ['new', 'kept-alive'];
  return hows.map((how) => history.all('requests').filter((each) => each.port === name && each.how === how));
}

export function answersAt(history: History, port: ServicePort, time: number): boolean {
  const last = secondsOf(history, port).map((all) => all.findLast(({ to }) => to <= time));
  return last.every((second) => second && isClean(second));
}

/** A Service may name a port that no container does. If that only ever refuses, it has no requests to lose. */
export function isUnused(history: History, port: ServicePort): boolean {
  const all = secondsOf(history, port).flat();
  const last = all.at(-1)?.dropped[0]?.why;
  const isRefused = all.some(({ dropped }) => dropped.some(({ why }) => why === 'connection refused'));
  return !port.isDeclared && last !== undefined && isRefused && all.every(({ served }) => served === 0);
}

export function isHeardUntil(history: History, port: ServicePort, time: number): boolean {
  return secondsOf(history, port).every((all) => (all.at(-1)?.to ?? 0) >= time);
}

/** Until when every request to its ports is in the history. */
export function lastHeard({ history, outline }: WorkloadHistory): number {
  const all = outline.ports.flatMap((port) => secondsOf(history, port));
  return min(all, (seconds) => seconds.at(-1)?.to ?? 0) ?? history.now;
}

/** Applies `rule` to each port that answered before `from`, and lists what that leaves out. */
export function eachPort(
  { history, outline }: WorkloadHistory,
  from: number,
  rule: (port: ServicePort) => Ruling,
): Ruling {
  const rulings = outline.ports.map((port) => {
    if (isUnused(history, port)) return heldBut(`${port.name}, on which nothing listens.`);
    const last = secondsOf(history, port).flatMap((all) => all.findLast(({ to }) => to <= from)?.dropped ?? []);
    const neverServed = secondsOf(history, port).every((all) => all.every(({ served }) => served === 0));
    premise(
      answersAt(history, port, from),
      `${port.name} did not answer cleanly beforehand: ${last[0]?.why ?? 'the client reported nothing'}. A network policy that is not in the manifests may keep the client out. "ports" in the configuration file sets a path or a protocol, or leaves the port out.`,
      { lasting: neverServed && last.length > 0 },
    );
    const onlyConnected = `Requests to ${port.name}, which is not known to answer HTTP/1 and got connections only.`;
    return allOf([rule(port), asAsked(history, port).protocol === 'tcp' ? heldBut(onlyConnected) : held()]);
  });
  const none = outline.ports.length + outline.unusedPorts.length === 0 ? ['Traffic, since no Service selects it.'] : [];
  return allOf([...rulings, heldBut(...outline.unusedPorts, ...none)]);
}

export function dropsIn({ history, outline }: WorkloadHistory, span: Span, ports = outline.ports): Drop[] {
  return ports
    .filter((port) => !isUnused(history, port))
    .flatMap((port) => secondsOf(history, port).flat())
    .flatMap(({ how, dropped }) => dropped.map((drop) => ({ ...drop, how })))
    .filter(({ from, to }) => to >= span.from && from <= span.to)
    .sort((a, b) => a.from - b.from);
}

/** No request that began in this time was dropped. */
export function staysServed(workload: WorkloadHistory, span: Span): Ruling {
  const { history } = workload;
  return eachPort(workload, span.from, (port) => {
    const seconds = secondsOf(history, port).map((all) => touching(all, span.from, span.to));
    const drops = dropsIn(workload, span, [port]);
    const [first] = drops;
    if (!first) {
      if (!seconds.every((all) => covers(all, span)))
        return notExercised(`The client did not send to ${port.name}, or was not heard, all of the time.`);
      const counts = seconds.map((all) => `${sum(all, ({ served }) => served)} ${ways[all[0]?.how ?? 'new']}`);
      const resent = sum(seconds.flat(), (second) => second.resent);
      const again = resent > 0 ? ` ${resent} met an idle connection as it closed, and went out again.` : '';
      const { protocol, path } = asAsked(history, port);
      const untried = `Slow requests to ${port.name}, which got only quick ones, such as GET ${path.replace(/\?.*/s, '')}. finishes-requests holds a slow one.`;
      return allOf([
        held(`${port.name} served all ${counts.join(' and ')}.${again}`),
        protocol === 'tcp' ? held() : heldBut(untried),
      ]);
    }
    const place = { lane: `service/${port.name}`, from: first.from, to: max(drops, ({ to }) => to) ?? first.to };
    const counts = [...group(drops, ({ how }) => how)].map(([how, alike]) => {
      const [dropped, all] = [sum(alike, ({ count }) => count), seconds.flat().filter((each) => each.how === how)];
      const reasons = [...new Set(alike.map(({ why }) => why))].join(', ');
      return `${dropped} of ${dropped + sum(all, ({ served }) => served)} ${ways[how]} (${reasons})`;
    });
    const message = `${port.name} dropped ${counts.join(' and ')}, the first after ${formatSeconds(first.from - span.from)}.`;
    return overloadExplains(workload, drops)
      ? notExercised(`${message} The machine was overloaded then.`)
      : brokenAt(place, message);
  });
}

function covers(seconds: Requests[], { from, to }: Span): boolean {
  const edges = [from, ...seconds.map((second) => second.to)];
  const isUnbroken = seconds.every((second, index) => second.from <= (edges[index] ?? 0) + seamMs);
  // A slow answer keeps a kept-alive connection from sending, so only the client's other requests show a stall.
  const isSending = seconds.every(({ how, served }) => served > 0 || how === 'kept-alive');
  return isUnbroken && isSending && (edges.at(-1) ?? 0) >= to;
}

/** An overload causes a drop by outlasting the request's timeout, or the delay of a preStop hook. */
function overloadExplains({ history, spec }: WorkloadHistory, drops: Drop[]): boolean {
  const overloads = history.everyOverload;
  const hasHook = spec?.containers.some(({ preStop }) => preStop) ?? false;
  const [patienceMs, slowMs] = [5000, 2500];
  return drops.every(({ why, from }) => {
    const since = why.startsWith('no answer') ? from : from - patienceMs;
    return (hasHook || since === from) && overlapMs(overloads, since, since + patienceMs) > slowMs;
  });
}

/** Until a whole second, begun after `ready`, in which the port dropped nothing. */
export function answersAgain(history: History, port: ServicePort, from: number, ready: number): Waited {
  const all = secondsOf(history, port);
  const cleanAt = all.map((seconds) => seconds.find((second) => second.from >= ready && isClean(second))?.from);
  const at = cleanAt.includes(undefined) ? undefined : max(cleanAt as number[]);
  const lastSeen = all.flatMap((seconds) => seconds.at(-1)?.dropped ?? [])[0]?.why ?? 'no word from the client';
  const question = { what: `${port.name} to answer again`, measure: 'boot to answer', lane: `service/${port.name}` };
  const earliest = at ?? min(all, (seconds) => seconds.at(-1)?.to ?? from) ?? from;
  return waited(history, { ...question, from, limitMs: history.budgetMs('recovery') }, { at, earliest, lastSeen });
}
