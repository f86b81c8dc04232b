import { formatSeconds } from '../../history/duration.js';
import { type Html, html, table } from '../html.js';
import { glyphs } from '../terminal-text.js';
import { type Lane, type Timeline, describeMeasure, describeOverlap, isOutside } from './model.js';

interface Row {
  at: number;
  lane: string;
  what: string;
}

/** All that the picture shows, for screen readers, keyboards and searching. */
export function eventTable({ from, lanes, overlaps }: Timeline): Html {
  const rows = [
    ...lanes.flatMap(rowsOf),
    ...overlaps.map((overlap) => ({
      at: overlap.from,
      lane: overlap.lanes.join(' and '),
      what: describeOverlap(overlap),
    })),
  ].sort((a, b) => a.at - b.at);
  return html`<details class="events">
    <summary>Events as a table (${rows.length})</summary>
    <p class="muted">Times count from ${new Date(from).toISOString()}.</p>
    ${table(
      ['Time', 'Lane', 'What happened'],
      rows.map(({ at, lane, what }) => [`${((at - from) / 1000).toFixed(2)} s`, lane, what]),
    )}
  </details>`;
}

function rowsOf({ name: lane, moments, stretches, measures }: Lane): Row[] {
  return [
    ...moments.map(({ at, name, detail }) => ({ at, lane, what: detail ? `${name}: ${detail}` : name })),
    ...stretches
      .filter(({ kind }) => kind !== 'running')
      .map(({ from, to, name }) => ({ at: from, lane, what: `${name}: ${formatSeconds(to - from)}` })),
    ...measures.map((measure) => ({
      at: measure.from + measure.ms,
      lane,
      what: `${isOutside(measure) ? `${glyphs.fail} ` : ''}${describeMeasure(measure)}`,
    })),
  ];
}
