/**
 * The pods of a watch, each with only the states that have not been judged. A watch can last for hours over thousands
 * of pods, so each pod is judged by itself, as a short history, and is then forgotten.
 */
import type { Entry, Seen } from '../../history/entries.js';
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
  /** The first has been judged, or is how the pod was found. */
  states: Seen<'Pod'>[];
  /** How it was when the watch began, if it was there. */
  found?: Seen<'Pod'>;
  /** When it was last judged as it stopped. */
  judgedAt?: number;
}

/** A part of a pod's life that is ready to be judged. */
export interface Stretch {
  trail: PodTrail;
  history: History;
  /** Whether all that it says is final. Otherwise the pod is still stopping, and will be judged again. */
  isFinal: boolean;
}

/** A node that has gone down shows as not Ready within this, so a state that is older has all that explains it. */
export const explainedWithinMs = 60_000;
const rejudgeEveryMs = 15_000;

export class PodTrails {
  private readonly trails = new Map<string, PodTrail>();
  private readonly changed = new Set<PodTrail>();
  private readonly specs = new Map<string | undefined, SpecSummary>();
  private isListed = false;
  /** Of all that there have been. */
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
    for (const trail of this.changed) {
      const { states, judgedAt = -Infinity, uid } = trail;
      const ripe = states.filter(({ at }) => at <= ripeBy);
      if (isEnd || ripe.at(-1)?.gone) {
        yield { trail, history: this.historyOf(trail, states, now), isFinal: true };
        this.forget(uid);
      } else if (ripe.some(({ deleting }) => deleting)) {
        if (ripeBy < (this.dueAt(trail) ?? Infinity) || now < judgedAt + rejudgeEveryMs) continue;
        trail.judgedAt = now;
        yield { trail, history: this.historyOf(trail, ripe, ripeBy), isFinal: false };
      } else if (ripe.length > 1) {
        yield { trail, history: this.historyOf(trail, ripe, ripeBy), isFinal: true };
        trail.states = states.slice(ripe.length - 1);
        if (trail.states.length === 1) this.changed.delete(trail);
      }
    }
  }

  /** The pod's own history, in which its name has its namespace and its times are on podlife's clock. */
  historyOf({ name, uid, spec }: PodTrail, states: Seen<'Pod'>[], now: number): History {
    const { surroundings } = this;
    const node = states.at(-1)?.state.node;
    const from = states[0]?.at ?? now;
    const offsetMs = surroundings.offsetOf(node);
    return new History({ ...this.begin, node }, [
      // A node that is removed can say Ready to the last, and has no kubelet from then on.
      ...surroundings
        .statesOf(node)
        .map((state): Entry => ({ type: 'node', ...state, ready: state.gone ? 'Unknown' : state.ready })),
      ...surroundings.blindSince(from, ['Pod', 'Node']).map((spot): Entry => ({ type: 'blind', ...spot })),
      ...(spec ? [{ type: 'spec', pod: name, uid, spec } as const] : []),
      ...states.map((seen): Entry => ({ ...seen, type: 'object', name, state: shifted(seen.state, offsetMs) })),
      { type: 'closed', at: now },
    ]);
  }

  private see(seen: Seen<'Pod'>): void {
    const { uid, namespace = '' } = seen;
    let trail = this.trails.get(uid);
    if (!trail) {
      trail = { uid, name: `${namespace}/${seen.name}`, spec: this.specs.get(uid), states: [] };
      this.trails.set(uid, trail);
      this.specs.delete(uid);
      this.count += 1;
    }
    if (this.isListed) {
      trail.states.push(seen);
      this.changed.add(trail);
    } else {
      trail.found = seen;
      trail.states = [seen];
    }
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
