/** Turns one lane's lives and events into points and stretches of time. */
import type { EventKind, TimelineEvent } from '../../history/record.js';
import type { Life } from '../../model/life.js';
import { type Span, formatSeconds } from '../../support/duration.js';

export type MomentKind = EventKind | 'start' | 'term' | 'death' | 'last-seen' | 'mark';
export type StretchKind = 'running' | 'terminating' | 'hook' | 'stall' | 'outage' | 'reaching' | 'cut-off';

export interface Moment {
  kind: MomentKind;
  at: number;
  name: string;
  detail?: string;
  failed?: boolean;
}

export interface Stretch extends Span {
  kind: StretchKind;
  name: string;
}

export interface Outage extends Span {
  /** Otherwise `to` is where the record ends. */
  cameBack: boolean;
}

const eventNames: Partial<Record<EventKind, string>> = { 'cni-add': 'CNI ADD', 'cni-del': 'CNI DEL' };
const hookNames = { prestop: 'preStop', poststart: 'postStart' };
const hookMark = /^(prestop|poststart)-(start|end)$/;
/** Reports of something that the process failed to do. */
const failureNames = new Map([
  ['dropped', 'request dropped'],
  ['no-route', 'no default route'],
  ['data-refused', 'cannot write to its volume'],
]);
/** A delete event this close to a life's `stopAsked` is the same request. */
const sameDeleteMs = 500;

export function momentsOf(lives: Life[], events: TimelineEvent[]): Moment[] {
  const outside = events.map(({ kind, at, detail, failed }): Moment => {
    return { kind, at, detail, failed, name: `${eventNames[kind] ?? kind}${failed ? ' failed' : ''}` };
  });
  const asked = [...new Set(lives.flatMap(({ stopAsked }) => stopAsked ?? []))]
    .filter((at) => !events.some((event) => event.kind === 'delete' && Math.abs(event.at - at) < sameDeleteMs))
    .map((at): Moment => ({ kind: 'delete', at, name: 'delete' }));
  return [...outside, ...asked, ...lives.flatMap(momentsOfLife)].sort((a, b) => a.at - b.at);
}

export function stretchesOf(lives: Life[], outages: Outage[]): Stretch[] {
  return [...lives.flatMap(stretchesOfLife), ...outages.map(stretchOfOutage)];
}

export function stretchOfOutage({ from, to, cameBack }: Outage): Stretch {
  return { kind: 'outage', from, to, name: cameBack ? 'node down' : 'node down, and not seen to come back' };
}

function momentsOfLife({ start, node, address, term, death, lastSeen, exitCode, marks, source }: Life): Moment[] {
  const detail = { witness: undefined, runtime: 'by the runtime', status: 'by its status, to a second' }[source];
  const moments: Moment[] = [
    { kind: 'start', at: start, name: 'start', detail: `on ${node}${address ? ` at ${address}` : ''}` },
  ];
  if (term !== undefined) moments.push({ kind: 'term', at: term, name: 'TERM' });
  for (const { event, ...mark } of marks) {
    if (hookMark.test(event) || event === 'network') continue;
    const failure = failureNames.get(event);
    moments.push({
      kind: 'mark',
      at: mark.at,
      name: failure ?? event,
      detail: mark.detail,
      failed: failure !== undefined,
    });
  }
  if (death === undefined) moments.push({ kind: 'last-seen', at: lastSeen, name: 'last seen' });
  else moments.push({ kind: 'death', at: death, name: exitCode === undefined ? 'death' : `exit ${exitCode}`, detail });
  return moments;
}

function stretchesOfLife({ start, term, death, lastSeen, marks, stalls }: Life): Stretch[] {
  const end = death ?? lastSeen;
  const stretches: Stretch[] = [{ kind: 'running', from: start, to: term ?? end, name: 'running' }];
  if (term !== undefined) stretches.push({ kind: 'terminating', from: term, to: end, name: 'alive after TERM' });
  for (const [hook, name] of Object.entries(hookNames)) {
    for (const { at: from } of marks.filter(({ event }) => event === `${hook}-start`)) {
      const to = marks.find(({ event, at }) => event === `${hook}-end` && at >= from)?.at;
      const ending = to === undefined ? ', never finished' : '';
      stretches.push({ kind: 'hook', from, to: to ?? Math.max(from, end), name: `${name} hook${ending}` });
    }
  }
  return [...stretches, ...stalls.map((stall): Stretch => ({ ...stall, kind: 'stall', name: 'machine stalled' }))];
}

/** Of one node's events, in a record that ends at `end`. */
export function outagesOf(events: TimelineEvent[], end: number): Outage[] {
  const ups = events.filter(({ kind }) => kind === 'up').sort((a, b) => a.at - b.at);
  return events
    .filter(({ kind }) => kind === 'down')
    .map(({ at: from }) => {
      const up = ups.find(({ at }) => at >= from);
      return { from, to: up?.at ?? end, cameBack: up !== undefined };
    });
}

export function describeMoment({ name, detail }: Moment): string {
  return detail ? `${name}: ${detail}` : name;
}

export function describeStretch({ name, from, to }: Stretch): string {
  return `${name}: ${formatSeconds(to - from)}`;
}
