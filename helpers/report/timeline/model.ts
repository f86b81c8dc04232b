/** What a timeline shows, before any of it has a place on the page. */
import { group, min } from 'd3-array';
import type { Breach, Measure } from '../../history/results.js';
import type { ScenarioRecord } from '../../model/outline.js';
import type { Span } from '../../support/duration.js';
import { type Moment, type Outage, type Stretch, momentsOf, outagesOf, stretchesOf } from './happenings.js';
import { windowOf } from './measures.js';
import { type Overlap, overlapsOf } from './overlaps.js';
import { type Recovery, recoveryOf, spellsOf } from './recovery.js';

export interface Lane {
  name: string;
  /** The name without the prefix that all of the attempt's objects share. */
  label: string;
  /** Where its containers ran, in order. */
  nodes: string[];
  /** Those of the node that it is, or that its first container ran on. */
  outages: Outage[];
  moments: Moment[];
  stretches: Stretch[];
  measures: Measure[];
  breaches: Breach[];
  recovery?: Recovery;
}

/** Its span is that of the time axis. */
export interface Timeline extends Span {
  lanes: Lane[];
  overlaps: Overlap[];
}

const laneOrder = ['service/', 'volume/', 'namespace/', 'node/'];
const shortestAxisMs = 1000;
/** How far past the last event, as a share of the whole, the axis reaches to show the edge of a window. */
const mostStretch = 0.3;

export function buildTimeline(
  record: ScenarioRecord,
  allMeasures: Measure[],
  breaches: Breach[] = [],
): Timeline | undefined {
  // Checks that share a record often judge the same measure.
  const measures = [...new Map(allMeasures.map((measure) => [JSON.stringify(measure), measure])).values()];
  const lanes = lanesOf(record, measures, breaches);
  const times = lanes.flatMap(timesIn);
  if (times.length === 0) return undefined;
  const seen = spanOf(times);
  if (!Number.isFinite(seen.to - seen.from)) throw new Error('one of its times is not a number');
  return { ...axisFor(seen, measures), lanes: inOrder(lanes), overlaps: overlapsOf(record.lives, measures) };
}

export function isNode({ name }: Lane): boolean {
  return name.startsWith('node/');
}

/** The lane of the node that it is, or that it began on. */
export function homeOf(lane: Lane): string {
  return isNode(lane) ? lane.name : `node/${lane.nodes[0] ?? ''}`;
}

function lanesOf(record: ScenarioRecord, measures: Measure[], breaches: Breach[]): Lane[] {
  const byLane = <T extends { lane: string }>(items: T[]): Map<string, T[]> => group(items, ({ lane }) => lane);
  const [livesIn, eventsIn] = [byLane(record.lives), byLane(record.events)];
  const [measuresIn, breachesIn] = [byLane(measures), byLane(breaches)];
  const end =
    record.end?.at ??
    spanOf([record.begin.at, ...record.lives.map(({ lastSeen }) => lastSeen), ...record.events.map(({ at }) => at)]).to;
  const outagesIn = new Map([...eventsIn].map(([name, events]) => [name, outagesOf(events, end)]));
  const allOutages = [...outagesIn.values()].flat();

  const names = new Set([livesIn, eventsIn, measuresIn, breachesIn].flatMap((lanes) => [...lanes.keys()]));
  return [...names].map((name) => {
    const lives = livesIn.get(name) ?? [];
    const spells = lives.map((life) => spellsOf(life, record));
    const outages = outagesIn.get(lives[0] ? `node/${lives[0].node}` : name) ?? [];
    const recovery = recoveryOf(lives, spells.at(-1) ?? [], outages, allOutages);
    return {
      name,
      label: name.replace(`${record.begin.prefix.replace(/-$/, '')}-`, ''),
      nodes: [...new Set(lives.map(({ node }) => node))],
      outages,
      moments: momentsOf(lives, eventsIn.get(name) ?? []),
      stretches: [...stretchesOf(lives, outagesIn.get(name) ?? []), ...spells.flat()],
      measures: measuresIn.get(name) ?? [],
      breaches: breachesIn.get(name) ?? [],
      recovery,
    };
  });
}

/** Pods in order of time, then the rest by kind. Once a node has gone down, each node leads its own pods. */
function inOrder(lanes: Lane[]): Lane[] {
  const starts = new Map(lanes.map((lane) => [lane, min(timesIn(lane)) ?? Infinity]));
  const start = (lane: Lane): number => starts.get(lane) ?? Infinity;
  const rank = ({ name }: Lane): number => laneOrder.findIndex((kind) => name.startsWith(kind));
  // The containers of one pod, and versions such as "web (old)" and "web (new)", stay side by side.
  const podOf = (lane: Lane): string => (rank(lane) < 0 ? lane.name.replace(/(\/| \().*$/, '') : lane.name);
  const versions = group(lanes, podOf);
  const podStart = (lane: Lane): number => min(versions.get(podOf(lane)) ?? [], start) ?? Infinity;
  const byTime = lanes.toSorted((a, b) => rank(a) - rank(b) || podStart(a) - podStart(b) || start(a) - start(b));

  const downed = byTime
    .filter((lane) => isNode(lane) && lane.outages.length > 0)
    .sort((a, b) => (a.outages[0]?.from ?? 0) - (b.outages[0]?.from ?? 0));
  const led = downed.flatMap((node) => [node, ...byTime.filter((lane) => homeOf(lane) === node.name)]);
  return [...new Set([...led, ...byTime])];
}

function timesIn({ moments, stretches, measures, breaches }: Lane): number[] {
  return [
    ...moments.map(({ at }) => at),
    ...stretches.flatMap(({ from, to }) => [from, to]),
    ...measures.flatMap(({ from, ms }) => [from, from + ms]),
    ...breaches.flatMap(({ from, to }) => [from ?? [], to ?? []].flat()),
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
