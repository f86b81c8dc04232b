import { untilEnd } from '../../../helpers/history/history.js';
import { podOf } from '../../../helpers/model/pod.js';

/** A pattern is a function, a value to equal, or an object of patterns. */
function matches(value, pattern) {
  if (typeof pattern === 'function') return pattern(value);
  if (typeof pattern !== 'object') return value === pattern;
  return Object.entries(pattern).every(([key, part]) => matches(value?.[key], part));
}

/** A record's entries, open to change. Those that are to be changed are picked by a pattern. */
export class Draft {
  /** The run's overloads and stalls, and podlife's own pauses, are left out, or they might excuse what an alteration breaks. */
  constructor(begin, { entries, processes }) {
    const heartbeats = processes
      .filter(({ alive }) => alive.length > 0)
      .map(({ node, pod, who, life, alive }) => ({ type: 'alive', node, pod, who, life, ...spanOf(alive) }));
    this.begin = { ...begin };
    this.entries = structuredClone(entries.filter(({ type, source }) => type !== 'stall' && source !== 'podlife'));
    // Heartbeats after the end belong to the clean-up.
    const { at: end } = this.end;
    this.add(
      ...heartbeats.filter(({ from }) => from <= end).map((beats) => ({ ...beats, to: Math.min(beats.to, end) })),
    );
    this.entries.push(...heartbeats.filter(({ to }) => to > end));
  }

  get history() {
    return untilEnd(this.begin, this.entries);
  }

  get end() {
    return this.entries.find(({ type }) => type === 'end');
  }

  name(short) {
    return `${this.begin.prefix}${short}`;
  }

  pod(name = 'pod', version = undefined) {
    return podOf(this.history, name, version);
  }

  life(name = 'pod', container = 'main') {
    return this.pod(name).life(container);
  }

  /** Throws if there is none, since the alteration would then do nothing. */
  all(pattern) {
    const found = this.entries.filter((entry) => matches(entry, pattern));
    if (found.length === 0) throw new Error(`The record has no entry like ${JSON.stringify(pattern)}.`);
    return found;
  }

  /** The API's answers, or the node's, to the operations like this. */
  answers(operation) {
    return this.all({ type: 'sent', operation }).flatMap(({ id }) => this.all({ type: 'answered', id }));
  }

  /** What each snapshot of this kind shows, oldest first. */
  looks(of) {
    return this.all({ type: 'snapshot', of }).map(({ shows }) => shows);
  }

  set(pattern, changes) {
    for (const entry of this.all(pattern)) Object.assign(entry, changes);
  }

  remove(pattern) {
    this.entries = this.entries.filter((entry) => !matches(entry, pattern));
  }

  /** As the last things before the scenario's end, which is put off if need be. */
  add(...entries) {
    this.entries.splice(this.entries.indexOf(this.end), 0, ...entries);
    this.lastsUntil(Math.max(...entries.map(({ at, to }) => at ?? to ?? 0)));
  }

  lastsUntil(time) {
    for (const last of this.entries.filter(({ type }) => type === 'end' || type === 'closed'))
      last.at = Math.max(last.at, time);
  }
}

function spanOf(spans) {
  return { from: spans[0].from, to: spans.at(-1).to };
}
