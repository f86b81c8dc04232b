import { group } from 'd3-array';
import type { Breach, Measure } from '../../history/results.js';
import { type Content, type Html, html } from '../html.js';
import { cut, firstLine, glyphs } from '../terminal-text.js';
import { caption, drawWords } from './draw-words.js';
import {
  type Moment,
  type Stretch,
  type StretchKind,
  describeMoment,
  describeStretch,
  stretchOfOutage,
} from './happenings.js';
import { describeMeasure, isOutside, windowOf } from './measures.js';
import { type Lane, type Timeline, homeOf, isNode } from './model.js';
import { type Overlap, describeOverlap } from './overlaps.js';
import { describeRecovery, describeReturn } from './recovery.js';
import type { Scale } from './scale.js';
import { type Band, drawBand, drawShape } from './symbols.js';

const mostRoomyLanes = 10;
const longestBreach = 120;
const row = { height: 14, middle: 7 };
/** Each stretch's top, from the middle of the bar, and its height. */
const stretchBoxes: Record<StretchKind, [number, number]> = {
  running: [-5, 10],
  terminating: [-5, 10],
  outage: [-5, 10],
  'cut-off': [-5, 10],
  reaching: [6, 3],
  hook: [6, 4],
  stall: [-10, 20],
};

/** Among many lanes, moments have no words, and only a measure that missed its window has a row. */
export function drawLane(lane: Lane, timeline: Timeline, scale: Scale): Html {
  const { lanes, overlaps } = timeline;
  const compact = lanes.length > mostRoomyLanes;
  const middle = compact ? 12 : 29;
  const captioned = lane.measures.filter((measure) => !compact || (measure.broken ?? isOutside(measure)));
  const own = overlaps.filter((overlap) => overlap.lanes.includes(lane.name));
  const led = own.filter((overlap) => lanes.find(({ name }) => overlap.lanes.includes(name)) === lane);
  const leadsPods = isNode(lane) && lane.outages.length > 0;
  const pods = lanes.filter((other) => homeOf(other) === lane.name).flatMap(({ recovery }) => recovery ?? []);
  const breaches = [...group(lane.breaches, ({ what }) => what)];
  return html`${led.map((overlap) => overlapLabel(overlap, scale))}
    <div class="lane ${compact && 'compact'} ${leadsPods && 'leads'}">
      ${laneName(lane, timeline)}
      <div class="plot">
        ${backdrop(lane, own, scale)}
        <svg height="${middle + 12}">
          ${lane.measures.filter((measure) => !captioned.includes(measure)).map((measure) => drawWindow(measure, 22, scale))}
          ${lane.stretches.map((stretch) => drawStretch(stretch, middle, scale))}
          ${lane.moments.map((moment) => drawMoment(moment, middle, scale))}
          ${lane.recovery?.at !== undefined && drawShape('recovery', scale.x(lane.recovery.at), middle, describeRecovery(lane.recovery, scale.zero))}
          ${!compact && drawWords(lane.moments, middle - 14, scale)}
        </svg>
        ${leadsPods && html`<div class="return">${caption(describeReturn(lane.outages, pods, scale.zero), 0)}</div>`}
        ${captioned.map((measure) => drawMeasure(measure, scale))}
        ${breaches.map(([what, alike]) => drawBreaches(what, alike, scale))}
      </div>
    </div>`;
}

/** What shades the whole height of the lane. */
function backdrop(lane: Lane, overlaps: Overlap[], scale: Scale): Content {
  const shade = (band: Band, span: { from: number; to: number }, title: string): Html =>
    drawBand(band, { ...scale.across(span), y: 0, height: '100%' }, title);
  const shades = [
    ...lane.outages.map((outage) => shade('host-down', outage, stretchOfOutage(outage).name)),
    ...overlaps.map((overlap) => shade(overlap.broken ? 'breach' : 'overlap', overlap, describeOverlap(overlap))),
    ...lane.breaches.flatMap(({ from, to, what }) =>
      from === undefined || to === undefined ? [] : shade('breach', { from, to }, what),
    ),
  ];
  return shades.length > 0 && html`<svg class="backdrop">${shades}</svg>`;
}

function overlapLabel(overlap: Overlap, scale: Scale): Html {
  const { x, width } = scale.across(overlap);
  return html`<div class="plot overlap-label ${overlap.broken && 'broken'}">
    <svg height="22">
      <svg class="word" x="${Math.min(Math.max(x + width / 2, 15), 85)}%" y="16">
        <rect x="-54" y="-13" width="108" height="17" />
        <text>${describeOverlap(overlap)}</text>
      </svg>
    </svg>
  </div>`;
}

function drawStretch(stretch: Stretch, middle: number, scale: Scale): Html {
  const [offset, height] = stretchBoxes[stretch.kind];
  return drawBand(stretch.kind, { ...scale.across(stretch), y: middle + offset, height }, describeStretch(stretch));
}

function drawMoment(moment: Moment, middle: number, scale: Scale): Html {
  return drawShape(moment.failed ? 'failed' : moment.kind, scale.x(moment.at), middle, describeMoment(moment));
}

function drawWindow(measure: Measure, height: number, scale: Scale): Content {
  const window = windowOf(measure);
  return window && drawBand('window', { ...scale.across(window), y: 1, height }, describeMeasure(measure));
}

function drawMeasure(measure: Measure, scale: Scale): Html {
  const { from, ms, ranOut, broken } = measure;
  const [start, end, words] = [scale.x(from), scale.x(from + ms), describeMeasure(measure)];
  const ending = ranOut ? 'ran-out' : broken ? 'breach' : 'edge';
  return html`<div class="measure ${broken && 'broken'} ${ranOut && 'ran-out'}">
    <svg height="${row.height}">
      ${drawWindow(measure, row.height - 2, scale)} ${drawLine(start, end)}
      ${drawShape('edge', start, row.middle, words)} ${drawShape(ending, end, row.middle, words)}
    </svg>
    ${caption(words, Math.min(start, end))}
  </div>`;
}

/** Breaches that read alike share a row. */
function drawBreaches(what: string, alike: Breach[], scale: Scale): Html {
  const words = `${glyphs.fail} ${cut(firstLine(what), longestBreach)}`;
  const spans = alike.flatMap(({ from, to }) =>
    from === undefined ? [] : { start: scale.x(from), end: scale.x(to ?? from) },
  );
  const marks = spans.map(({ start, end }) => [
    drawLine(start, end),
    drawShape('breach', start, row.middle, what),
    drawShape('edge', end, row.middle, what),
  ]);
  return html`<div class="measure broken">
    ${marks.length > 0 && html`<svg height="${row.height}">${marks}</svg>`} ${caption(words, spans[0]?.start ?? 0)}
  </div>`;
}

function drawLine(start: number, end: number): Html {
  return html`<line x1="${start}%" x2="${end}%" y1="${row.middle}" y2="${row.middle}" />`;
}

/** Names differ at their ends, so this much of one is never cut. */
const keptEnd = 12;

/** With its node, where the timeline has several, and when it worked again. */
function laneName({ name, label, nodes, recovery }: Lane, { lanes, from }: Timeline): Html {
  const everyNode = [
    ...new Set(lanes.flatMap((lane) => (isNode(lane) ? lane.name.slice('node/'.length) : lane.nodes))),
  ];
  const places = everyNode.length > 1 ? nodes : [];
  return html`<div class="about">
    <span class="lane-name" title="${name}">${cuttable(label)}</span>
    ${places.map((node, index) => html`<span class="node" title="${node}">${cuttable(`${index > 0 ? 'then' : 'on'} ${shortName(node, everyNode)}`)}</span>`)}
    ${recovery && html`<span class="recovery ${recovery.at === undefined && 'missing'}">${describeRecovery(recovery, from)}</span>`}
  </div>`;
}

function cuttable(text: string): Html {
  return html`<span class="head">${text.slice(0, -keptEnd)}</span><span>${text.slice(-keptEnd)}</span>`;
}

/** Without the words that begin every node's name, such as the cluster's. */
function shortName(node: string, everyNode: string[]): string {
  const wordStarts = [...node.matchAll(/-(?=[a-z])/g)].map(({ index }) => index + 1);
  return node.slice(wordStarts.findLast((start) => everyNode.every((other) => other.startsWith(node.slice(0, start)))));
}
