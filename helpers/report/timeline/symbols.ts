/** How each thing looks. Shape or pattern tells them apart; colour only helps. */
import { type Html, html } from '../html.js';
import type { MomentKind, StretchKind } from './happenings.js';

export type Shape = MomentKind | 'failed';
export type Band = StretchKind | 'window' | 'overlap';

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
  failed: { legend: 'failed or outside the promise', path: 'M-4-4L4 4M-4 4L4-4' },
};

export const bandLegends: Record<Band, string> = {
  running: 'running',
  terminating: 'alive after TERM',
  hook: 'hook',
  stall: 'machine stalled',
  outage: 'node down',
  window: 'promised window',
  overlap: 'overlap',
};

export function drawShape(shape: Shape, x: number, y: number, title: string): Html {
  // prettier-ignore
  return html`<use class="shape is-${shape}" href="#shape-${shape}" x="${x}" y="${y}"><title>${title}</title></use>`;
}

export function drawBand(band: Band, box: Record<'x' | 'y' | 'width' | 'height', number>, title: string): Html {
  // prettier-ignore
  return html`<rect class="is-${band}" x="${box.x}" y="${box.y}" width="${box.width.toFixed(1)}" height="${box.height}"><title>${title}</title></rect>`;
}

/** Goes once into a page that has timelines. */
export const timelineDefinitions = html`<svg class="definitions" aria-hidden="true">
  <defs>
    ${Object.entries(shapes).map(([name, { path }]) => html`<path id="shape-${name}" d="${path}" />`)}
    <pattern id="stripes" width="6" height="6" patternUnits="userSpaceOnUse" patternTransform="rotate(45)">
      <rect width="3" height="6" />
    </pattern>
    <pattern id="dots" width="4" height="4" patternUnits="userSpaceOnUse"><circle cx="2" cy="2" r="1" /></pattern>
    <pattern id="grid" width="5" height="5" patternUnits="userSpaceOnUse"><path d="M0 0L5 5M5 0L0 5" /></pattern>
  </defs>
</svg>`;

export const timelineStyle = `
:root { --life: #7fa6dc; --ending: #d9952b; --hook: #6a43b8; }
@media (prefers-color-scheme: dark) { :root { --life: #4a74ad; --ending: #c98f35; --hook: #c3a9fa; } }
.definitions { position: absolute; width: 0; height: 0; }
#stripes { fill: var(--ending); }
#dots { fill: var(--text); }
#grid { stroke: var(--muted); stroke-width: .8; }
.timeline { display: block; width: 100%; min-width: 900px; margin-top: 8px; font-size: 11px; }
.timeline text { fill: var(--muted); }
.timeline .halo { paint-order: stroke; stroke: var(--card); stroke-width: 3; stroke-linejoin: round; }
.timeline .lane-name { fill: var(--text); font: 12px var(--mono); }
.timeline .rule { stroke: var(--line); }
.timeline .gridline { stroke: var(--line); stroke-opacity: .55; }
.timeline .measure path { stroke: var(--muted); fill: none; }
.timeline .outside path { stroke: var(--fail); stroke-width: 1.5; }
.timeline .outside text, .timeline .overlap-label { fill: var(--fail); font-weight: 600; }
.timeline .overlap-label { font-size: 14px; }
.is-running { fill: var(--life); }
.is-terminating { fill: url(#stripes); stroke: var(--ending); }
.is-hook { fill: var(--hook); }
.is-stall { fill: url(#dots); opacity: .55; }
.is-outage { fill: url(#grid); stroke: var(--muted); }
.is-window { fill: var(--pass); fill-opacity: .09; stroke: var(--pass); stroke-opacity: .4; stroke-dasharray: 3 3; }
.is-overlap { fill: var(--fail); fill-opacity: .13; stroke: var(--fail); stroke-width: 1.5; }
.shape { fill: var(--card); stroke: var(--text); stroke-width: 1.2; stroke-linejoin: round; }
.is-delete, .is-death, .is-gone, .is-down, .is-note { fill: var(--text); }
.is-last-seen { fill: var(--life); stroke: var(--life); }
.is-failed { stroke: var(--fail); stroke-width: 2.5; stroke-linecap: round; }
.legend { display: flex; flex-wrap: wrap; gap: 2px 14px; margin: 6px 0; padding: 0; list-style: none; font-size: 12px; color: var(--muted); }
.legend li { display: flex; align-items: center; gap: 4px; }
`;
