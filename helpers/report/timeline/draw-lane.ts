import { formatSeconds } from '../../history/duration.js';
import type { Measure } from '../../history/results.js';
import { type Html, html } from '../html.js';
import type { Moment, MomentKind, Stretch, StretchKind } from './happenings.js';
import { type Lane, describeMeasure, isOutside, windowOf } from './model.js';
import { type Scale, frame, textWidth } from './scale.js';
import { drawBand, drawShape } from './symbols.js';

export interface DrawnLane {
  name: string;
  top: number;
  bottom: number;
  /** Goes behind everything else in the timeline. */
  windows: Html[];
  drawing: Html;
}

const measureRow = 19;
const longestLabel = 27;
/** Each stretch's top, from the middle of the bar, and its height. */
const stretchBoxes: Record<StretchKind, [number, number]> = {
  running: [-5, 10],
  terminating: [-5, 10],
  outage: [-5, 10],
  hook: [6, 4],
  stall: [-10, 20],
};
/** Where words would collide, these keep theirs, in this order. */
const wordedFirst: MomentKind[] = ['term', 'death', 'delete', 'start'];

/** A compact lane has no words, except for a broken promise. */
export function drawLane(lane: Lane, top: number, scale: Scale, compact: boolean): DrawnLane {
  const middle = top + (compact ? 12 : 29);
  const barBottom = middle + 12;
  const spelled = lane.measures.filter((measure) => !compact || isOutside(measure));
  const rowBottom = (measure: Measure): number => barBottom + (spelled.indexOf(measure) + 1) * measureRow;
  const bottom = barBottom + spelled.length * measureRow + (compact ? 0 : 4);
  const windows = lane.measures.flatMap((measure) => {
    const window = windowOf(measure);
    const height = rowBottom(measure) - top - 3;
    return window ? drawBand('window', { ...scale.across(window), y: top + 2, height }, describeMeasure(measure)) : [];
  });
  const drawing = html`<g class="lane">
    <text class="lane-name" y="${middle + 4}">${shorten(lane.label)}<title>${lane.name}</title></text>
    <path class="rule" d="M0 ${bottom}H${frame.width}" />
    ${lane.stretches.map((stretch) => drawStretch(stretch, middle, scale))}
    ${lane.moments.map((moment) => drawMoment(moment, middle, scale))}
    ${!compact && drawWords(lane.moments, middle - 14, scale)}
    ${spelled.map((measure) => drawMeasure(measure, rowBottom(measure) - measureRow / 2, scale))}
  </g>`;
  return { name: lane.name, top, bottom, windows, drawing };
}

function drawStretch(stretch: Stretch, middle: number, scale: Scale): Html {
  const [offset, height] = stretchBoxes[stretch.kind];
  const title = `${stretch.name}: ${formatSeconds(stretch.to - stretch.from)}`;
  return drawBand(stretch.kind, { ...scale.across(stretch), y: middle + offset, height }, title);
}

function drawMoment({ kind, at, name, detail, failed }: Moment, middle: number, scale: Scale): Html {
  return drawShape(failed ? 'failed' : kind, scale.x(at), middle, detail ? `${name}: ${detail}` : name);
}

function drawWords(moments: Moment[], y: number, scale: Scale): Html[] {
  const rank = ({ kind, failed }: Moment): number =>
    failed ? -1 : wordedFirst.includes(kind) ? wordedFirst.indexOf(kind) : wordedFirst.length;
  const placed: { left: number; right: number; name: string }[] = [];
  for (const { at, name } of moments.filter(({ kind }) => kind !== 'mark').sort((a, b) => rank(a) - rank(b))) {
    const [x, width] = [scale.x(at), textWidth(name)];
    // TERM follows delete at once, so the two words stand either side of their moments.
    const left = [x - (name === 'TERM' ? 0 : width / 2), x - width - 3, x + 3].find(
      (start) =>
        start + width <= frame.width &&
        placed.every((other) => start + width + 2 < other.left || start > other.right + 2),
    );
    if (left !== undefined) placed.push({ left, right: left + width, name });
  }
  return placed.map(
    ({ left, right, name }) =>
      html`<text class="halo" x="${Math.round((left + right) / 2)}" y="${y}" text-anchor="middle">${name}</text>`,
  );
}

function drawMeasure(measure: Measure, y: number, scale: Scale): Html {
  const [start, end] = [scale.x(measure.from), scale.x(measure.from + measure.ms)];
  const [left, right] = [Math.min(start, end), Math.max(start, end)];
  const words = describeMeasure(measure);
  const fitsRight = right + 10 + textWidth(words) <= frame.width;
  const fitsLeft = left - 10 - textWidth(words) >= 0;
  const [x, anchor] = fitsRight
    ? [right + 10, 'start']
    : fitsLeft
      ? [left - 10, 'end']
      : [(left + right) / 2, 'middle'];
  return html`<g class="measure ${isOutside(measure) && 'outside'}">
    <path d="M${start} ${y - 3}v6m0-3H${end}m0-3v6" />
    ${isOutside(measure) && drawShape('failed', end, y, words)}
    <text class="${anchor === 'middle' && 'halo'}" x="${x}" y="${y + 4}" text-anchor="${anchor}">${words}</text>
  </g>`;
}

/** Names differ at their ends, so the middle goes. */
function shorten(label: string): string {
  const half = Math.floor(longestLabel / 2);
  return label.length <= longestLabel ? label : `${label.slice(0, half)}…${label.slice(-half)}`;
}
