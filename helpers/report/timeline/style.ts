import { range } from 'd3-array';
import { indentStep } from './draw-words.js';
import { plotWidths } from './scale.js';

/** In pixels: the column of names, and the room on both sides of a plot. */
const [names, margins] = [244, 32];

/** Only what a check found broken may use `--fail`. On a small screen a lane's name goes above its plot. */
export const timelineStyle = `
:root { --life: #7fa6dc; --ending: #d9952b; --hook: #6a43b8; }
@media (prefers-color-scheme: dark) { :root { --life: #4a74ad; --ending: #c98f35; --hook: #c3a9fa; } }
.definitions { position: absolute; width: 0; height: 0; }
#stripes { fill: var(--ending); }
#dots { fill: var(--text); }
#grid { stroke: var(--muted); stroke-width: .8; }
#bars { fill: var(--card); stroke: var(--inconclusive); }
.timeline { position: relative; container-type: inline-size; margin-top: 8px; font-size: 11px; line-height: 14px; color: var(--muted); }
.timeline text { fill: currentColor; text-anchor: middle; }
.timeline svg { overflow: visible; }
.plot { position: relative; margin: 0 ${margins / 2}px; }
.plot > svg, .measure > svg { position: relative; display: block; width: 100%; }
.plot > .backdrop, .gridlines, .gridlines > svg { position: absolute; inset: 0; height: 100%; }
.gridlines line { stroke: var(--line); stroke-opacity: .55; }
.axis { position: sticky; top: 0; z-index: 1; background: var(--card); }
.lane { position: relative; box-shadow: 0 1px var(--line); }
.lane.leads { margin-top: 10px; }
.about { display: flex; flex-wrap: wrap; align-content: start; column-gap: 8px; padding-top: 3px; }
.about > span { display: flex; max-width: 100%; white-space: pre; background: var(--card); }
.about .head { overflow: hidden; text-overflow: ellipsis; }
.lane-name { color: var(--text); font: 12px/14px var(--mono); }
.leads .lane-name, .return { color: var(--text); font-weight: 600; }
.about .recovery { color: var(--pass); font-weight: 600; white-space: normal; }
.about .missing { color: var(--text); }
.word rect { fill: var(--card); }
.caption { position: relative; margin: 0; padding: 1px 0 3px; overflow-wrap: anywhere; }
.caption span { padding: 1px 2px; background: var(--card); -webkit-box-decoration-break: clone; box-decoration-break: clone; }
.measure line, .measure .shape { stroke: currentColor; }
.ran-out line { stroke-dasharray: 5 4; }
.timeline .broken { color: var(--fail); font-weight: 600; stroke-width: 1.5; }
.overlap-label.broken { font-size: 13px; }
.timeline .wide { display: none; }
@container (min-width: 640px) {
  .lane { display: grid; grid-template-columns: ${names}px minmax(0, 1fr); }
  .axis .plot, .gridlines, .overlap-label { margin-left: ${names + margins / 2}px; }
  .about { padding: 1px 0 2px; }
  .lane:not(.compact) .about { padding-top: 21px; align-content: start; }
  .lane-name { flex-basis: 100%; }
}
@container (min-width: ${names + margins + plotWidths.wide}px) {
  .timeline .wide { display: inline; }
  .timeline .narrow { display: none; }
  ${range(0, 100, indentStep)
    .map((indent) => `.indent-${indent} { margin-left: ${indent}%; }`)
    .join(' ')}
}
.is-running { fill: var(--life); }
.is-terminating { fill: url(#stripes); stroke: var(--ending); }
.is-reaching { fill: var(--pass); }
.is-cut-off { fill: url(#bars); stroke: var(--inconclusive); }
.is-hook { fill: var(--hook); }
.is-stall { fill: url(#dots); opacity: .55; }
.is-outage { fill: url(#grid); stroke: var(--muted); }
.is-host-down { fill: url(#grid); opacity: .4; }
.is-window { fill: var(--pass); fill-opacity: .09; stroke: var(--pass); stroke-width: 1; stroke-opacity: .4; stroke-dasharray: 3 3; }
.is-overlap { fill: var(--muted); fill-opacity: .13; }
rect.is-breach { fill: var(--fail); fill-opacity: .16; }
.shape { fill: var(--card); stroke: var(--text); stroke-width: 1.2; stroke-linejoin: round; }
.is-delete, .is-death, .is-gone, .is-down, .is-note { fill: var(--text); }
.is-last-seen { fill: var(--life); stroke: var(--life); }
.is-recovery { fill: var(--pass); stroke: var(--card); }
.is-ran-out { fill: none; stroke-width: 2; }
.is-failed { stroke-width: 1.5; }
.shape.is-breach { stroke: var(--fail); stroke-width: 2.5; stroke-linecap: round; }
.legend { display: flex; flex-wrap: wrap; gap: 2px 14px; margin: 6px 0; padding: 0; list-style: none; font-size: 12px; color: var(--muted); }
.legend li { display: flex; align-items: center; gap: 4px; }
.legend svg { flex: none; }
`;
