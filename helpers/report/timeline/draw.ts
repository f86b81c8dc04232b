import { type Html, html } from '../html.js';
import { plural } from '../wording.js';
import { drawLane } from './draw-lane.js';
import { windowOf } from './measures.js';
import type { Timeline } from './model.js';
import { describeOverlap } from './overlaps.js';
import { scaleFor } from './scale.js';
import { type Band, type Shape, bandLegends, drawBand, drawShape, shapes } from './symbols.js';
import { eventTable } from './table.js';

/** The picture, its legend, and the same facts as a table. */
export function drawTimeline(timeline: Timeline): Html {
  const scale = scaleFor(timeline);
  const { lanes, overlaps } = timeline;
  const label = [`Timeline of ${plural(lanes.length, 'lane')}`, ...overlaps.map(describeOverlap)].join(', ');
  return html`<div class="timeline" role="img" aria-label="${label}. A table follows.">
      <div class="plot gridlines">
        <svg>${scale.ticks.map(({ x }) => html`<line x1="${x}%" x2="${x}%" y2="100%" />`)}</svg>
      </div>
      <div class="axis">
        <div class="plot">
          <svg height="18">
            ${scale.ticks.map(({ x, label }, index) => html`<text class="${index % 2 === 1 && 'wide'}" x="${x}%" y="12">${label}</text>`)}
          </svg>
        </div>
      </div>
      ${lanes.map((lane) => drawLane(lane, timeline, scale))}
    </div>
    ${legend(timeline)} ${eventTable(timeline)}`;
}

function legend({ lanes, overlaps }: Timeline): Html {
  const measures = lanes.flatMap((lane) => lane.measures);
  const breaches = lanes.flatMap((lane) => lane.breaches);
  const bands = new Set<Band>(lanes.flatMap(({ stretches }) => stretches.map(({ kind }) => kind)));
  if (measures.some(windowOf)) bands.add('window');
  if (overlaps.some(({ broken }) => !broken)) bands.add('overlap');
  const used = new Set<Shape>(lanes.flatMap(({ moments }) => moments.map((m) => (m.failed ? 'failed' : m.kind))));
  if (lanes.some(({ recovery }) => recovery?.at !== undefined)) used.add('recovery');
  if (measures.some(({ ranOut }) => ranOut)) used.add('ran-out');
  if (breaches.length > 0 || measures.some(({ broken }) => broken)) used.add('breach');
  const entry = (sample: Html, words: string): Html =>
    html`<li><svg width="20" height="22">${sample}</svg>${words}</li>`;
  const failures = lanes.flatMap(({ stretches }) =>
    stretches.flatMap(({ kind, name }) => (kind === 'cut-off' ? name : [])),
  );
  // A phone cannot hover, so the legend says how they failed.
  const wordsFor = (band: Band): string =>
    band === 'cut-off' ? `${bandLegends[band]}: ${[...new Set(failures)].join('; ')}` : bandLegends[band];
  const box = (band: Band): Parameters<typeof drawBand>[1] => ({
    x: 5,
    width: 90,
    ...(band === 'hook' || band === 'reaching' ? { y: 9, height: 4 } : { y: 6, height: 10 }),
  });
  return html`<ul class="legend" aria-hidden="true">
    ${[...bands].map((band) => entry(drawBand(band, box(band), bandLegends[band]), wordsFor(band)))}
    ${[...used].map((shape) => entry(drawShape(shape, 50, 11, shapes[shape].legend), shapes[shape].legend))}
  </ul>`;
}
