import { type Html, html } from '../html.js';
import { plural } from '../wording.js';
import { type DrawnLane, drawLane } from './draw-lane.js';
import { type Overlap, type Timeline, describeOverlap, isOutside, windowOf } from './model.js';
import { type Scale, frame, scaleFor } from './scale.js';
import { type Band, type Shape, bandLegends, drawBand, drawShape, shapes } from './symbols.js';
import { eventTable } from './table.js';

const mostRoomyLanes = 10;
const axisHeight = 20;
const overlapLabelHeight = 24;

/** The picture, its legend, and the same facts as a table. */
export function drawTimeline(timeline: Timeline): Html {
  const scale = scaleFor(timeline);
  const { overlaps } = timeline;
  const lanes: DrawnLane[] = [];
  let bottom = axisHeight;
  for (const lane of timeline.lanes) {
    const first = overlaps.some((overlap) => timeline.lanes.find(({ name }) => overlap.lanes.includes(name)) === lane);
    const drawn = drawLane(
      lane,
      bottom + (first ? overlapLabelHeight : 0),
      scale,
      timeline.lanes.length > mostRoomyLanes,
    );
    lanes.push(drawn);
    bottom = drawn.bottom;
  }
  const label = [`Timeline of ${plural(lanes.length, 'lane')}`, ...overlaps.map(describeOverlap)].join(', ');
  return html`<div class="scroll">
      <svg
        class="timeline"
        viewBox="0 0 ${frame.width} ${bottom + 2}"
        role="img"
        aria-label="${label}. A table follows."
      >
        ${scale.ticks.map(
          ({ x, label }) =>
            html`<path class="gridline" d="M${x} ${axisHeight - 3}V${bottom}" />
              <text x="${x}" y="12" text-anchor="middle">${label}</text>`,
        )}
        ${lanes.map(({ windows }) => windows)} ${overlaps.map((overlap) => drawOverlap(overlap, lanes, scale))}
        ${lanes.map(({ drawing }) => drawing)}
      </svg>
    </div>
    ${legend(timeline)} ${eventTable(timeline)}`;
}

function drawOverlap(overlap: Overlap, lanes: DrawnLane[], scale: Scale): Html {
  const both = lanes.filter(({ name }) => overlap.lanes.includes(name));
  const top = Math.min(...both.map((lane) => lane.top));
  const height = Math.max(...both.map((lane) => lane.bottom)) - top;
  const { x, width } = scale.across(overlap);
  const words = describeOverlap(overlap);
  const centre = Math.min(x + width / 2, frame.width - 60);
  return html`${drawBand('overlap', { x, width, y: top, height }, words)}
    <text class="overlap-label halo" x="${centre}" y="${top - 6}" text-anchor="middle">${words}</text>`;
}

function legend({ lanes, overlaps }: Timeline): Html {
  const measures = lanes.flatMap((lane) => lane.measures);
  const bands = new Set<Band>(lanes.flatMap(({ stretches }) => stretches.map(({ kind }) => kind)));
  if (measures.some(windowOf)) bands.add('window');
  if (overlaps.length > 0) bands.add('overlap');
  const used = new Set<Shape>(lanes.flatMap(({ moments }) => moments.map((m) => (m.failed ? 'failed' : m.kind))));
  if (measures.some(isOutside)) used.add('failed');
  const entry = (sample: Html, words: string): Html =>
    html`<li><svg width="20" height="22">${sample}</svg>${words}</li>`;
  const box = (band: Band): Parameters<typeof drawBand>[1] =>
    band === 'hook' ? { x: 1, y: 9, width: 18, height: 4 } : { x: 1, y: 6, width: 18, height: 10 };
  return html`<ul class="legend" aria-hidden="true">
    ${[...bands].map((band) => entry(drawBand(band, box(band), bandLegends[band]), bandLegends[band]))}
    ${[...used].map((shape) => entry(drawShape(shape, 10, 11, shapes[shape].legend), shapes[shape].legend))}
  </ul>`;
}
