/** The words of a lane. Each has a backing in the page's colour, so that no line runs through it. */
import { type Html, html } from '../html.js';
import type { Moment, MomentKind } from './happenings.js';
import { type Scale, plotWidths, textWidth } from './scale.js';

interface Word {
  name: string;
  x: number;
  /** In pixels from `x`. */
  offset: number;
  width: number;
}

/** Where words would collide, these keep theirs, in this order. */
const wordedFirst: MomentKind[] = ['term', 'death', 'delete', 'start'];
/** In pixels: the room on each side of the plot, and between two words. */
const [margin, gap] = [12, 3];
/** A caption is indented by one of the style's classes, since the page's policy forbids `style` attributes. */
export const indentStep = 5;

/** The names of moments, above their symbols. */
export function drawWords(moments: Moment[], y: number, scale: Scale): Html[] {
  const rank = ({ kind, failed }: Moment): number =>
    failed ? -1 : wordedFirst.includes(kind) ? wordedFirst.indexOf(kind) : wordedFirst.length;
  const worded = moments.filter(({ kind, failed }) => kind !== 'mark' || failed).sort((a, b) => rank(a) - rank(b));
  return Object.entries(plotWidths).map(
    ([size, plotWidth]) =>
      html`<g class="${size}">${place(worded, scale, plotWidth).map((word) => drawWord(word, y))}</g>`,
  );
}

/** A line of text under what it speaks of, which begins at `x` if it fits there, and wraps if it must. */
export function caption(text: string, x: number): Html {
  const room = 100 - (110 * textWidth(text)) / plotWidths.wide;
  const indent = Math.max(0, Math.floor(Math.min(x, room) / indentStep) * indentStep);
  return html`<p class="caption indent-${indent}"><span>${text}</span></p>`;
}

function place(moments: Moment[], scale: Scale, plotWidth: number): Word[] {
  const leftOf = ({ x, offset }: Word): number => (x * plotWidth) / 100 + offset;
  const isBefore = (a: Word, b: Word): boolean => a.x <= b.x && leftOf(a) + a.width + gap <= leftOf(b);
  const placed: Word[] = [];
  for (const { at, name } of moments) {
    const [x, width] = [scale.x(at), textWidth(name)];
    // TERM follows delete at once, so the two words stand either side of their moments.
    const word = [name === 'TERM' ? 0 : -width / 2, -width - gap, gap]
      .map((offset) => ({ name, x, offset, width }))
      .filter((each) => leftOf(each) >= -margin && leftOf(each) + width <= plotWidth + margin)
      // Words that keep the order of their moments only draw apart as the plot widens.
      .find((each) => placed.every((other) => isBefore(each, other) || isBefore(other, each)));
    if (word) placed.push(word);
  }
  return placed;
}

function drawWord({ name, x, offset, width }: Word, y: number): Html {
  // prettier-ignore
  return html`<svg class="word" x="${x}%" y="${y}"><rect x="${offset}" y="-10" width="${width}" height="13" /><text x="${offset + width / 2}">${name}</text></svg>`;
}
