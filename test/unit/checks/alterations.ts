/** What can be made to have happened in a draft. Times and lengths are in milliseconds. */

/** Longer than any limit. */
export const ages = 3_600_000;
export const after = (time) => (at) => at > time;

function processOf(draft, { pod, container, version, start }) {
  const who = version ? `${container}@${version}` : container;
  const starts = draft.all({ type: 'report', event: 'start', pod, who });
  const [{ node, life }] = starts.toSorted((a, b) => Math.abs(a.at - start) - Math.abs(b.at - start));
  return { node, pod, who, life };
}

export function reports(draft, life, event, at, detail = '') {
  draft.add({ type: 'report', ...processOf(draft, life), at, event, detail });
}

/** Its reports of this event, to be changed in place. */
export function reportsOf(draft, life, event) {
  return draft.all({ type: 'report', ...processOf(draft, life), event });
}

/** Without a time, it gets none. */
export function getsTerm(draft, life, at) {
  draft.remove({ ...processOf(draft, life), event: 'term' });
  if (at !== undefined) reports(draft, life, 'term', at);
}

export function starts(draft, life, at) {
  reportsOf(draft, life, 'start')[0].at = at;
}

export function killed(draft, life, at) {
  const process = processOf(draft, life);
  const { pod, who } = process;
  for (const part of [{ type: 'alive' }, { event: 'exit' }, { at: after(at) }]) draft.remove({ ...process, ...part });
  draft.remove({ type: 'probe', pod, who, at: after(life.start) });
  draft.add({ type: 'alive', ...process, from: life.start, to: at }, { type: 'probe', at, pod, who, running: false });
}

export function killedAfterTerm(draft, life, ms) {
  killed(draft, life, life.term + ms);
}

export function neverRan(draft, life) {
  draft.remove(processOf(draft, life));
}

/** Another process like it, which runs for a moment. */
export function twin(draft, life, at, differences = {}) {
  const [start] = reportsOf(draft, life, 'start');
  const other = { ...processOf(draft, life), life: 'twin', ...differences };
  draft.add({ ...start, ...other, at }, { type: 'alive', ...other, from: at, to: at + 100 });
}

/** What the API showed of an object, to be changed in place. */
export function statesOf(draft, kind, name) {
  return draft.all({ type: 'object', kind, name: draft.name(name) });
}

export function lastStatus(draft, name) {
  return statesOf(draft, 'Pod', name).at(-1).state;
}

export function goesAt(draft, kind, name, at) {
  const last = statesOf(draft, kind, name).at(-1);
  draft.remove({ type: 'object', kind, name: last.name, gone: true });
  draft.remove({ type: 'object', kind, name: last.name, at: after(at) });
  draft.add({ ...last, at, gone: true });
}

export function neverGoes(draft, kind, name) {
  draft.remove({ type: 'object', kind, name: draft.name(name), gone: true });
  draft.lastsUntil(draft.end.at + ages);
}

/** Every look of this kind from that one on shows the same, and so does one more, ages later. */
export function keepsShowing(draft, of, shows, { subject = draft.begin.node, from = 0 } = {}) {
  const at = draft.end.at + ages;
  draft.remove({ type: 'snapshot', of, at: after(draft.end.at) });
  for (const look of draft.all({ type: 'snapshot', of, subject }).slice(from)) look.shows = shows;
  draft.add({ type: 'snapshot', of, subject, began: at, at, shows });
}

/** The runtime sends no DEL that works, though the recorder stays in place. */
export function noDel(draft, name) {
  draft.remove({ type: 'cni', pod: draft.name(name), command: 'DEL', origin: 'runtime' });
  keepsShowing(draft, 'cni-recorder', { inPlace: true });
}

export function noTraffic(draft) {
  draft.set({ type: 'report', event: 'network' }, { detail: 'dns' });
  draft.lastsUntil(draft.end.at + ages);
}

/** One workload that was healthy is never so again. */
export function staysDown(draft) {
  const [healthy] = draft.all({ type: 'workload', members: (members) => members?.every(({ ready }) => ready) });
  const members = healthy.members.map((member) => ({ ...member, ready: false, summary: 'CrashLoopBackOff' }));
  draft.remove((entry) => entry.type === 'workload' && entry.name === healthy.name && entry !== healthy);
  draft.entries.splice(draft.entries.indexOf(healthy) + 1, 0, { ...healthy, members });
  draft.lastsUntil(draft.end.at + ages);
}

export function withoutOperations(draft, operation) {
  for (const { id } of draft.all({ type: 'sent', operation })) draft.remove({ id });
}
