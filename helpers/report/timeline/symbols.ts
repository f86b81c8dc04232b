/** How each thing looks. Shape or pattern tells them apart; colour only helps. */
import { type Html, html } from '../html.js';
import type { MomentKind, StretchKind } from './happenings.js';

export type Shape = MomentKind | 'recovery' | 'failed' | 'breach' | 'ran-out' | 'edge';
export type Band = StretchKind | 'window' | 'overlap' | 'breach' | 'host-down';

/** Paths are centred on the moment. */
export const shapes: Record<Shape, { legend: string; path: string }> = {
  create: { legend: 'create', path: 'M-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0' },
  start: { legend: 'start', path: 'M0-6V6' },
  delete: { legend: 'delete', path: 'M-5-10H5L0-2Z' },
  term: { legend: 'TERM', path: 'M0-5L5 0L0 5L-5 0Z' },
  death: { legend: 'death', path: 'M-1.5-8h3v16h-3Z' },
  'last-seen': { legend: 'last seen alive', path: 'M0-6L7 0L0 6Z' },
  gone: { legend: 'gone', path: 'M-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0' },
  'cni-add': { legend: 'CNI ADD', path: 'M-5-5h10v10h-10ZM-3 0h6M0-3v6' },
  'cni-del': { legend: 'CNI DEL', path: 'M-5-5h10v10h-10ZM-3 0h6' },
  mount: { legend: 'mount', path: 'M-5 4H5L0-5Z' },
  unmount: { legend: 'unmount', path: 'M-5 2H5L0-6ZM-5 5H5' },
  down: { legend: 'down', path: 'M-2-7h4v7h4L0 7L-6 0h4Z' },
  up: { legend: 'up', path: 'M-2 7h4v-7h4L0-7L-6 0h4Z' },
  restart: { legend: 'restart', path: 'M-5-5L0 0L-5 5ZM0-5L5 0L0 5Z' },
  note: { legend: 'note', path: 'M-2-2h4v4h-4Z' },
  mark: { legend: 'witness report', path: 'M0 2V8' },
  recovery: { legend: 'works again', path: 'M-8 0a8 8 0 1 0 16 0a8 8 0 1 0-16 0M-4 0L-1 3L4-3L-1 3' },
  failed: { legend: 'call or request that failed', path: 'M-5 0a5 5 0 1 0 10 0a5 5 0 1 0-10 0M-3.5 3.5L3.5-3.5' },
  breach: { legend: 'in red: what the check found broken', path: 'M-4-4L4 4M-4 4L4-4' },
  'ran-out': { legend: 'still awaited when the wait ended', path: 'M-9-5L-4 0L-9 5M-4-5L1 0L-4 5' },
  edge: { legend: 'end of a measure', path: 'M0-3V3' },
};

export const bandLegends: Record<Band, string> = {
  running: 'running',
  terminating: 'alive after TERM',
  reaching: 'probes reach everything',
  'cut-off': 'probes fail',
  hook: 'hook',
  stall: 'machine stalled',
  outage: 'node down',
  window: 'promised window',
  overlap: 'overlap that the check did not rule on',
  breach: 'what the check found broken',
  'host-down': 'its node down',
};

/** `x` and `width` are percentages, here and in `drawBand`. */
export function drawShape(shape: Shape, x: number, y: number, title: string): Html {
  // prettier-ignore
  return html`<use class="shape is-${shape}" href="#shape-${shape}" x="${x}%" y="${y}"><title>${title}</title></use>`;
}

export function drawBand(
  band: Band,
  box: Record<'x' | 'y' | 'width', number> & { height: number | '100%' },
  title: string,
): Html {
  // prettier-ignore
  return html`<rect class="is-${band}" x="${box.x}%" y="${box.y}" width="${box.width}%" height="${box.height}"><title>${title}</title></rect>`;
}

/** Goes once into a page that has timelines. */
export const timelineDefinitions = html`<svg class="definitions" aria-hidden="true">
  <defs>
    ${Object.entries(shapes).map(([name, { path }]) => html`<path id="shape-${name}" d="${path}" />`)}
    <pattern id="stripes" width="6" height="6" patternUnits="userSpaceOnUse" patternTransform="rotate(45)">
      <rect width="3" height="6" />
    </pattern>
    <pattern id="dots" width="4" height="4" patternUnits="userSpaceOnUse"><circle cx="2" cy="2" r="1" /></pattern>
    <pattern id="bars" width="4" height="4" patternUnits="userSpaceOnUse"><path d="M-1-1h6v6h-6ZM2-1V5" /></pattern>
    <pattern id="grid" width="5" height="5" patternUnits="userSpaceOnUse"><path d="M0 0L5 5M5 0L0 5" /></pattern>
  </defs>
</svg>`;
