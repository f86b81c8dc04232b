/**
 * The pods of a watch, each with only its recent past. A watch can last for hours over thousands
 * of pods, so each pod is judged by itself, as a short history, and is then forgotten.
 */
import type { Entry, EntryOf, Seen } from '../../history/entries.js';
import { History } from '../../history/history.js';
import type { Beginning } from '../../history/record.js';
import type { PodStatus, SpecSummary } from '../../history/states.js';
import { seconds } from '../../support/duration.js';
import type { Surroundings } from './surroundings.js';

export interface PodTrail {
  uid: string;
  /** As NAMESPACE/NAME. */
  name: string;
  spec?: SpecSummary;
  states: Seen<'Pod'>[];
  /** What its kubelet said, what looks at the nodes showed, and its place in each Service. */
  evidence: Evidence[];
  /** The times of the news that has not been judged. */
  news: number[];
  /** How it was when the watch began, if it was there. */
  found?: Seen<'Pod'>;
  /** When it was last judged as it stopped. */
  judgedAt?: number;
}

type Evidence = EntryOf<'event' | 'snapshot' | 'object'>;

/** A part of a pod's life that is ready to be judged. */
export interface Stretch {
  trail: PodTrail;
  history: History;
  /** Whether all that it says is final. Otherwise the pod is still stopping, and will be judged again. */
  isFinal: boolean;
}

/** A node that goes down shows as not Ready within this. A pod's state is judged only once it is this old. */
export const explainedWithinMs = 60_000;
const rejudgeEveryMs = 15_000;
/** What has been judged stays this long, since a rule may ask how long something lasts. */
const contextMs = 90_000;
/** An event is judged by what follows it within this. */
const sequelMs = 15_000;
/** A stop can take any time, so events are kept by their number. */
const mostEventsKept = 20;
const kindsRead = ['Pod', 'Node', 'EndpointSlice', 'Event'];

export class PodTrails {
  private readonly trails = new Map<string, PodTrail>();
  private readonly changed = new Set<PodTrail>();
  private readonly specs = new Map<string | undefined, SpecSummary>();
  private isListed = false;
  /** How many pods have been seen, including those now forgotten. */
  count = 0;

  constructor(
    private readonly begin: Beginning,
    private readonly surroundings: Surroundings,
  ) {}

  add(entry: Entry): void {
    if (entry.type === 'listed') this.isListed = true;
    if (entry.type === 'unfollowed') this.forget(entry.uid);
    if (entry.type === 'spec') {
      const trail = this.trails.get(entry.uid ?? '');
      if (trail) trail.spec = entry.spec;
      else this.specs.set(entry.uid, entry.spec);
    }
    if (entry.type === 'object' && entry.kind === 'Pod') this.see(entry as Seen<'Pod'>);
    if (entry.type === 'event') this.note(entry.uid, entry, entry.at + sequelMs);
    if (entry.type === 'snapshot') this.note(entry.subject, entry, entry.at);
    if (entry.type === 'endpoints') this.seeEndpoints(entry);
    if (entry.type === 'node' && this.surroundings.hasJustRestarted(entry.node))
      for (const trail of this.trails.values())
        if (trail.states.at(-1)?.state.node === entry.node) this.noteNews(trail, entry.at + sequelMs);
  }

  get(uid: string): PodTrail | undefined {
    return this.trails.get(uid);
  }

  get all(): PodTrail[] {
    return [...this.trails.values()];
  }

  /** Those that were asked to stop during the watch, and may yet go in time. */
  stopping(now: number): PodTrail[] {
    return [...this.changed].filter(
      (trail) => !trail.states.at(-1)?.gone && !trail.found?.deleting && now < (this.dueAt(trail) ?? -Infinity),
    );
  }

  /** Gives what can be judged by now, or at the end everything, and forgets it. */
  *takeRipe(now: number, isEnd: boolean): Generator<Stretch> {
    const ripeBy = isEnd ? Infinity : now - explainedWithinMs;
    // A stretch that ended in a blind spot could not be judged, even if the delayed states have arrived since.
    const endsBlind = this.surroundings.blindSince(ripeBy, kindsRead).some(({ from }) => from < ripeBy);
    for (const trail of this.changed) {
      const { states, news, judgedAt = -Infinity, uid } = trail;
      const ripe = states.filter(({ at }) => at <= ripeBy);
      const isOver = ripe.at(-1)?.gone && news.every((at) => at <= ripeBy) && !this.isOwedUnready(trail, ripeBy);
      if (isEnd || isOver) {
        yield { trail, history: this.historyOf(trail, states, now), isFinal: true };
        this.forget(uid);
      } else if (ripe.some(({ deleting, gone }) => deleting ?? gone)) {
        if (ripeBy < (this.dueAt(trail) ?? Infinity) || now < judgedAt + rejudgeEveryMs) continue;
        trail.judgedAt = now;
        yield { trail, history: this.historyOf(trail, ripe, ripeBy), isFinal: false };
      } else if (!endsBlind && news.some((at) => at <= ripeBy)) {
        yield { trail, history: this.historyOf(trail, ripe, ripeBy), isFinal: true };
        trail.news = news.filter((at) => at > ripeBy);
        forgetBefore(trail, ripeBy - contextMs);
        if (trail.news.length === 0) this.changed.delete(trail);
      }
    }
  }

  /** The pod's own history, in which its name has its namespace and its times are on podlife's clock. */
  historyOf({ name, uid, spec, evidence }: PodTrail, states: Seen<'Pod'>[], now: number): History {
    const { surroundings } = this;
    const node = states.at(-1)?.state.node;
    const from = states[0]?.at ?? now;
    const offsetMs = surroundings.offsetOf(node);
    return new History({ ...this.begin, node }, [
      // A node that is removed can say Ready to the last, and has no kubelet from then on.
      ...surroundings
        .statesOf(node)
        .map((state): Entry => ({ type: 'node', ...state, ready: state.gone ? 'Unknown' : state.ready })),
      ...surroundings.blindSince(from, kindsRead).map((spot): Entry => ({ type: 'blind', ...spot })),
      ...(spec ? [{ type: 'spec', pod: name, uid, spec } as const] : []),
      ...states.map((seen): Entry => ({ ...seen, type: 'object', name, state: shifted(seen.state, offsetMs) })),
      // A later look can tell what happened before, such as a reboot.
      ...evidence.filter(({ type, at }) => at <= now || (type === 'snapshot' && now > from)),
      { type: 'closed', at: now },
    ]);
  }

  private see(seen: Seen<'Pod'>): void {
    const { uid, namespace = '' } = seen;
    let trail = this.trails.get(uid);
    if (!trail) {
      trail = { uid, name: `${namespace}/${seen.name}`, spec: this.specs.get(uid), states: [], evidence: [], news: [] };
      this.trails.set(uid, trail);
      this.specs.delete(uid);
      this.count += 1;
    }
    if (this.isListed) {
      trail.states.push(seen);
      this.noteNews(trail, seen.at);
    } else {
      trail.found = seen;
      trail.states = [seen];
    }
  }

  private seeEndpoints({ at, service, ready, unready }: EntryOf<'endpoints'>): void {
    const notePlace = (uid: string, isReady: boolean): void => {
      const endpoints = [{ pod: this.trails.get(uid)?.name ?? '', ready: isReady, terminating: false }];
      const name = `Service ${service}`;
      this.note(uid, { type: 'object', kind: 'EndpointSlice', at, name, uid: service, state: { endpoints } });
    };
    for (const uid of ready) notePlace(uid, true);
    for (const uid of unready) notePlace(uid, false);
  }

  /** Without `judgeAt`, the evidence does not cause the pod to be judged again. */
  private note(uid: string, evidence: Evidence, judgeAt?: number): void {
    const trail = this.trails.get(uid);
    trail?.evidence.push(evidence);
    if (trail && judgeAt !== undefined) this.noteNews(trail, judgeAt);
  }

  private noteNews(trail: PodTrail, at: number): void {
    trail.news.push(at);
    this.changed.add(trail);
  }

  /** Whether a Service still has it as a ready endpoint, and has time left to mend that. */
  private isOwedUnready(trail: PodTrail, time: number): boolean {
    const places = trail.evidence.filter(({ type }) => type === 'object') as Seen<'EndpointSlice'>[];
    const latest = new Map(places.map(({ name, state }) => [name, state.endpoints[0]?.ready]));
    return [...latest.values()].includes(true) && time < (this.dueAt(trail) ?? -Infinity);
  }

  /** By when a pod that is stopping should have gone. */
  private dueAt({ states, spec }: PodTrail): number | undefined {
    const asked = states.find(({ deleting }) => deleting);
    const graceSeconds = Math.max(asked?.state.graceSeconds ?? 0, spec?.graceSeconds ?? 0);
    return asked && asked.at + seconds(graceSeconds + (this.begin.budgets?.removal ?? 0) + 2);
  }

  private forget(uid: string): void {
    const trail = this.trails.get(uid);
    if (trail) this.changed.delete(trail);
    this.trails.delete(uid);
  }
}

/** The pod's last state before that time stays, and so does its last place in each Service. */
function forgetBefore(trail: PodTrail, time: number): void {
  const { states, evidence } = trail;
  trail.states = states.filter((_, index) => (states[index + 1]?.at ?? Infinity) > time);
  const events = evidence.filter(({ type }) => type === 'event').slice(-mostEventsKept);
  const isReplaced = ({ name, at }: Seen): boolean =>
    evidence.some((later) => later.type === 'object' && later.name === name && at < later.at && later.at <= time);
  trail.evidence = evidence.filter((each) => {
    if (each.type === 'event') return events.includes(each);
    return each.type === 'object' ? !isReplaced(each) : each.at > time;
  });
}

function shifted(state: PodStatus, offsetMs: number): PodStatus {
  if (offsetMs === 0) return state;
  const moved = (time: number | undefined): number | undefined => (time === undefined ? time : time + offsetMs);
  return {
    ...state,
    startedAt: moved(state.startedAt),
    containers: state.containers.map(({ previous, ...container }) => ({
      ...container,
      startedAt: moved(container.startedAt),
      finishedAt: moved(container.finishedAt),
      previous: previous && {
        ...previous,
        startedAt: moved(previous.startedAt),
        finishedAt: previous.finishedAt + offsetMs,
      },
    })),
  };
}
