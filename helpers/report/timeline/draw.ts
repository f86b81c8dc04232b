import { formatSeconds } from '../../support/duration.js';
import { type Html, html, table } from '../html.js';
import { glyphs } from '../terminal-text.js';
import { plural } from '../wording.js';
import { drawLane } from './draw-lane.js';
import { describeMoment, describeStretch } from './happenings.js';
import { describeMeasure, windowOf } from './measures.js';
import type { Lane, Timeline } from './model.js';
import { describeOverlap } from './overlaps.js';
import { describeRecovery } from './recovery.js';
import { scaleFor } from './scale.js';
import { type Band, type Shape, bandLegends, drawBand, drawShape, shapes } from './symbols.js';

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

interface Row {
  at: number;
  lane: string;
  what: string;
  broken?: boolean;
}

/** All that the picture shows, for screen readers, keyboards and searching. */
function eventTable(timeline: Timeline): Html {
  const { from, lanes, overlaps } = timeline;
  const rows = [
    ...lanes.flatMap((lane) => rowsOf(lane, timeline)),
    ...overlaps.map((overlap) => ({
      at: overlap.from,
      lane: overlap.lanes.join(' and '),
      what: describeOverlap(overlap),
      broken: overlap.broken,
    })),
  ].sort((a, b) => a.at - b.at);
  return html`<details class="events">
    <summary>Events as a table (${rows.length})</summary>
    <p class="muted">Times count from ${new Date(from).toISOString()}.</p>
    ${table(
      ['Time', 'Lane', 'What happened'],
      rows.map(({ at, lane, what, broken }) => [
        `${((at - from) / 1000).toFixed(2)} s`,
        lane,
        broken ? `${glyphs.fail} ${what}` : what,
      ]),
    )}
  </details>`;
}

/** What has no time of its own comes at the end. */
function rowsOf({ name: lane, moments, stretches, measures, breaches, recovery }: Lane, axis: Timeline): Row[] {
  return [
    ...moments.map((moment) => ({ at: moment.at, lane, what: describeMoment(moment) })),
    ...stretches
      .filter(({ kind }) => kind !== 'running')
      .map((stretch) => ({ at: stretch.from, lane, what: describeStretch(stretch) })),
    ...measures.map((measure) => ({
      at: measure.from + measure.ms,
      lane,
      what: describeMeasure(measure),
      broken: measure.broken,
    })),
    ...breaches.map(({ from = axis.to, to, what }) => ({
      at: from,
      lane,
      what: to === undefined ? what : `${what} (between then and ${formatSeconds(to - axis.from)})`,
      broken: true,
    })),
    ...(recovery ? [{ at: recovery.at ?? axis.to, lane, what: describeRecovery(recovery, axis.from) }] : []),
  ];
}
