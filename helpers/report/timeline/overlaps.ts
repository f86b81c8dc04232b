import { group } from 'd3-array';
import type { Measure } from '../../history/results.js';
import type { Life } from '../../model/life.js';
import { type Span, formatSeconds } from '../../support/duration.js';

/** Two versions of one pod were alive on one node. */
export interface Overlap extends Span {
  lanes: [string, string];
  /** It is what the check found broken. */
  broken: boolean;
}

export function overlapsOf(lives: Life[], measures: Measure[]): Overlap[] {
  const versions = group(lives, ({ node, pod, container }) => `${node}/${pod}/${container}`);
  // A start before a death is measured backwards, and ends where the overlap begins.
  const earlyStarts = measures.filter(({ broken, ms }) => broken && ms < 0);
  return [...versions.values()].flatMap((alike) =>
    alike.flatMap((a, index) =>
      alike.slice(index + 1).flatMap((b): Overlap[] => {
        const from = Math.max(a.start, b.start);
        const to = Math.min(a.death ?? a.lastSeen, b.death ?? b.lastSeen);
        const lanes: Overlap['lanes'] = [a.lane, b.lane];
        const broken = earlyStarts.some(
          (early) => lanes.includes(early.lane) && Math.abs(early.from + early.ms - from) <= 1,
        );
        return a.lane !== b.lane && from < to ? [{ from, to, lanes, broken }] : [];
      }),
    ),
  );
}

export function describeOverlap({ from, to }: Overlap): string {
  // An overlap too short for tenths must not read as none.
  return `overlap ${to - from < 100 ? `${Math.ceil(to - from)} ms` : formatSeconds(to - from)}`;
}
