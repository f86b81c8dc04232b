/** What a watch knows of nodes, and of its own blind spots. Every pod is judged beside these. */
import type { BlindSpot, Entry, NodeSeen } from '../../history/entries.js';
import type { NodeStory } from '../../history/watch.js';
import type { Span } from '../../support/duration.js';

/** A connection that died while podlife slept is given up this long after it wakes. */
const deadWatchMs = 25_000;

export class Surroundings {
  private readonly nodes = new Map<string, NodeSeen[]>();
  private readonly offsets = new Map<string, number>();
  private readonly spots = new Map<string, BlindSpot>();

  add(entry: Entry): void {
    if (entry.type === 'node') this.nodes.set(entry.node, [...this.statesOf(entry.node), entry]);
    if (entry.type === 'clock') this.offsets.set(entry.node, entry.offsetMs);
    if (entry.type === 'blind') this.spots.set([entry.source, entry.subject, entry.from].join(), untilAwake(entry));
  }

  statesOf(node = ''): NodeSeen[] {
    return this.nodes.get(node) ?? [];
  }

  /** Whether its latest state tells of a new boot, kubelet or runtime. */
  hasJustRestarted(node: string): boolean {
    const [before, after] = this.statesOf(node).slice(-2);
    return after !== undefined && !after.gone && changesBetween(before, after).length > 0;
  }

  get nodeNames(): string[] {
    return [...this.nodes.keys()].sort();
  }

  offsetOf(node = ''): number {
    return this.offsets.get(node) ?? 0;
  }

  /** Those that lasted until this time or later, and that kept the news of these kinds of object from podlife. */
  blindSince(time: number, kinds: string[]): (BlindSpot & Span)[] {
    // A watch of one namespace is named "Pod in NAMESPACE".
    const hides = ({ source, subject = '' }: BlindSpot): boolean =>
      source !== 'watch' || kinds.includes(subject.split(' ')[0] ?? '');
    return [...this.spots.values()]
      .map((spot) => ({ ...spot, to: spot.to ?? Infinity }))
      .filter((spot) => spot.to >= time && hides(spot));
  }

  storyOf(name: string, now: number): NodeStory {
    const states = this.statesOf(name);
    const spansWhile = (holds: (state: NodeSeen) => boolean): Span[] =>
      states.flatMap((state, index) => {
        const before = states[index - 1];
        if (!holds(state) || (before && holds(before))) return [];
        return { from: state.at, to: states.slice(index).find((later) => !holds(later))?.at ?? now };
      });
    return {
      name,
      cordons: spansWhile(({ cordoned = false, gone }) => cordoned && !gone),
      outages: spansWhile(({ ready, gone }) => ready !== 'True' && !gone),
      changes: states.flatMap((state, index) =>
        changesBetween(states[index - 1], state).map((what) => ({ at: state.at, what })),
      ),
    };
  }
}

function untilAwake(spot: BlindSpot): BlindSpot {
  const { source, from, to = from } = spot;
  return source === 'podlife' && to - from > deadWatchMs ? { ...spot, to: to + deadWatchMs } : spot;
}

function changesBetween(before: NodeSeen | undefined, after: NodeSeen): string[] {
  if (after.gone) return ['removed'];
  if (after.isNew) return [`joined with kubelet ${after.kubelet}`];
  if (!before) return [];
  return [
    ...(before.bootId === after.bootId ? [] : ['rebooted']),
    ...(before.kubeletStarts === after.kubeletStarts ? [] : ['kubelet started']),
    ...(before.kubelet === after.kubelet ? [] : [`kubelet ${before.kubelet} to ${after.kubelet}`]),
    ...(before.runtime === after.runtime ? [] : [`${before.runtime} to ${after.runtime}`]),
  ];
}
