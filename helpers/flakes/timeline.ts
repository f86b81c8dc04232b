import { group as groupBy } from 'd3-array';
import type { RunFacts } from './run.js';

export interface RunSummary {
  /** ISO 8601. */
  startedAt: string;
  path: string;
  release?: string;
  /** Its release, runtime or image, when the history is split. */
  group?: string;
  /** How many shards were joined, where it was sharded. */
  shards?: number;
  interrupted?: true;
}

/** Whole runs, oldest first. */
export interface Timeline {
  runs: RunSummary[];
  /** From an index into `History.runs` to an index into `runs`. */
  positions: Map<number, number>;
}

interface Part {
  index: number;
  facts: RunFacts;
}

export function timelineOf(
  runs: RunFacts[],
  include: (run: RunFacts) => boolean = () => true,
  group?: string,
): Timeline {
  const parts = runs
    .map((facts, index) => ({ facts, index }))
    .filter(({ facts }) => include(facts))
    .sort(byTime);
  const families = groupBy(parts, ({ facts, index }) => facts.shard?.family ?? index);
  const wholes = new Map([...families.values()].flatMap(joinShards).map((whole) => [whole[0], whole]));

  const timeline: Timeline = { runs: [], positions: new Map() };
  for (const part of parts) {
    const whole = wholes.get(part);
    if (!whole) continue;
    for (const { index } of whole) timeline.positions.set(index, timeline.runs.length);
    const { startedAt, path, release, shard } = part.facts;
    timeline.runs.push({
      startedAt: new Date(startedAt).toISOString(),
      path,
      release,
      group,
      shards: shard && whole.length,
      interrupted: whole.some(({ facts }) => facts.interrupted) || undefined,
    });
  }
  return timeline;
}

function byTime({ facts: a }: Part, { facts: b }: Part): number {
  return a.startedAt - b.startedAt || a.path.localeCompare(b.path, 'en', { numeric: true });
}

/** Joins neighbours in time, nearest first, so that a night that lost a shard does not borrow the next night's. */
function joinShards(parts: Part[]): Part[][] {
  const wholes = parts.map((part) => [part]);
  const timeOf = (index: number): number => parts[index]?.facts.startedAt ?? 0;
  const gapBefore = (index: number): number => timeOf(index) - timeOf(index - 1);
  for (const index of [...parts.keys()].slice(1).sort((a, b) => gapBefore(a) - gapBefore(b))) {
    const [earlier = [], later = []] = [wholes[index - 1], wholes[index]];
    const joined = [...earlier, ...later];
    if (new Set(joined.map(({ facts }) => facts.shard?.slot)).size === joined.length) {
      wholes.fill(joined, index - earlier.length, index + later.length);
    }
  }
  return [...new Set(wholes)];
}
