import { formatSeconds } from '../../support/duration.js';
import { type Html, html, table } from '../html.js';
import { glyphs } from '../terminal-text.js';
import { describeMeasure } from './measures.js';
import type { Lane, Timeline } from './model.js';
import { describeOverlap } from './overlaps.js';
import { describeRecovery } from './recovery.js';

interface Row {
  at: number;
  lane: string;
  what: string;
  broken?: boolean;
}

/** All that the picture shows, for screen readers, keyboards and searching. */
export function eventTable(timeline: Timeline): Html {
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
    ...moments.map(({ at, name, detail }) => ({ at, lane, what: detail ? `${name}: ${detail}` : name })),
    ...stretches
      .filter(({ kind }) => kind !== 'running')
      .map(({ from, to, name }) => ({ at: from, lane, what: `${name}: ${formatSeconds(to - from)}` })),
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
