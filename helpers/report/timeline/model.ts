/** What a timeline shows, before any of it has a place on the page. */
import { group } from 'd3-array';
import { formatSeconds } from '../../history/duration.js';
import type { Life, ScenarioRecord, Span, TimelineEvent } from '../../history/record.js';
import type { Measure } from '../../history/results.js';
import { type Moment, type Stretch, momentsOf, stretchesOf } from './happenings.js';

export interface Lane {
  name: string;
  /** The name without the prefix that all of the attempt's objects share. */
  label: string;
  moments: Moment[];
  stretches: Stretch[];
  measures: Measure[];
}

/** Two versions of one pod were alive on one node. */
export interface Overlap extends Span {
  lanes: [string, string];
}

/** Its span is that of the time axis. */
export interface Timeline extends Span {
  lanes: Lane[];
  overlaps: Overlap[];
}

const laneOrder = ['volume/', 'namespace/', 'node/'];
const shortestAxisMs = 1000;
/** How far past the last event, as a share of the whole, the axis reaches to show the edge of a window. */
const mostStretch = 0.3;

export function buildTimeline(record: ScenarioRecord, allMeasures: Measure[]): Timeline | undefined {
  // Checks that share a record often judge the same measure.
  const measures = [...new Map(allMeasures.map((measure) => [JSON.stringify(measure), measure])).values()];
  const laneOf = ({ lane }: Life | TimelineEvent | Measure): string => lane;
  const livesIn = group(record.lives, laneOf);
  const eventsIn = group(record.events, laneOf);
  const measuresIn = group(measures, laneOf);
  const names = new Set([...livesIn.keys(), ...eventsIn.keys(), ...measuresIn.keys()]);
  if (names.size === 0) return undefined;

  const placed = [...names].map((name) => {
    const [lives, events] = [livesIn.get(name) ?? [], eventsIn.get(name) ?? []];
    const lane: Lane = {
      name,
      label: name.replace(`${record.begin.prefix.replace(/-$/, '')}-`, ''),
      moments: momentsOf(lives, events),
      stretches: stretchesOf(lives, events),
      measures: measuresIn.get(name) ?? [],
    };
    return { lane, rank: laneOrder.findIndex((kind) => name.startsWith(kind)), ...spanOf(timesIn(lane)) };
  });
  // The versions of one static pod, such as "web (old)" and "web (new)", stay side by side.
  const podOf = ({ name }: Lane): string => name.replace(/ \(.*\)$/, '');
  const podStart = (lane: Lane): number =>
    Math.min(...placed.filter((other) => podOf(other.lane) === podOf(lane)).map(({ from }) => from));
  const starts = new Map(placed.map(({ lane }) => [lane, podStart(lane)]));
  placed.sort((a, b) => a.rank - b.rank || (starts.get(a.lane) ?? 0) - (starts.get(b.lane) ?? 0) || a.from - b.from);
  const seen = spanOf(placed.flatMap(({ from, to }) => [from, to]));
  if (!Number.isFinite(seen.to - seen.from)) throw new Error('one of its times is not a number');
  return { ...axisFor(seen, measures), lanes: placed.map(({ lane }) => lane), overlaps: overlapsOf(record.lives) };
}

/** Where a measure was promised to end. `to` is infinite when only a least time was promised. */
export function windowOf({ from, minMs, maxMs }: Measure): Span | undefined {
  if (minMs === undefined && maxMs === undefined) return undefined;
  return { from: from + (minMs ?? 0), to: from + (maxMs ?? Infinity) };
}

export function isOutside({ ms, minMs = -Infinity, maxMs = Infinity }: Measure): boolean {
  return ms < minMs || ms > maxMs;
}

export function describeMeasure(measure: Measure): string {
  const { name, ms, minMs, maxMs } = measure;
  const limits = [];
  if (minMs !== undefined) limits.push(`at least ${formatSeconds(minMs)}`);
  if (maxMs !== undefined) limits.push(`at most ${formatSeconds(maxMs)}`);
  const promise = limits.length > 0 ? `, ${isOutside(measure) ? 'but ' : ''}promised ${limits.join(' and ')}` : '';
  return `${name}: ${formatSeconds(ms)}${promise}`;
}

export function describeOverlap({ from, to }: Overlap): string {
  // An overlap too short for tenths must not read as none.
  return `overlap ${to - from < 100 ? `${Math.ceil(to - from)} ms` : formatSeconds(to - from)}`;
}

function timesIn({ moments, stretches, measures }: Lane): number[] {
  return [
    ...moments.map(({ at }) => at),
    ...stretches.flatMap(({ from, to }) => [from, to]),
    ...measures.flatMap(({ from, ms }) => [from, from + ms]),
  ];
}

function spanOf(times: number[]): Span {
  return { from: times.reduce((a, b) => Math.min(a, b)), to: times.reduce((a, b) => Math.max(a, b)) };
}

function axisFor({ from, to }: Span, measures: Measure[]): Span {
  const least = Math.max(to, from + shortestAxisMs);
  const reach = least + (least - from) * mostStretch;
  const edges = measures.flatMap((measure) => windowOf(measure) ?? []).flatMap((window) => [window.from, window.to]);
  return { from, to: spanOf([least, ...edges.filter((edge) => edge <= reach)]).to };
}

function overlapsOf(lives: Life[]): Overlap[] {
  const versions = group(lives, ({ node, pod, container }) => `${node}/${pod}/${container}`);
  return [...versions.values()].flatMap((alike) =>
    alike.flatMap((a, index) =>
      alike.slice(index + 1).flatMap((b): Overlap[] => {
        const from = Math.max(a.start, b.start);
        const to = Math.min(a.death ?? a.lastSeen, b.death ?? b.lastSeen);
        return a.lane !== b.lane && from < to ? [{ from, to, lanes: [a.lane, b.lane] }] : [];
      }),
    ),
  );
}
