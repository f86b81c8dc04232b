import { verdicts } from '../../history/results.js';
import { glyphs } from '../terminal-text.js';

/** The second `content` keeps the glyph out of a cell's spoken name, where a browser knows that form. */
const cellGlyphs = verdicts
  .filter((verdict) => verdict !== 'pass')
  .map((verdict) => {
    const glyph = `'${glyphs[verdict]}'`;
    return `:is(.grid, .legend) .${verdict}::before { content: ${glyph}; content: ${glyph} / ''; }`;
  });

export const style = `
main { max-width: 1600px; overflow-wrap: anywhere; }
ul { margin: 4px 0; padding-left: 20px; }
.lead h2 { font-size: 15px; margin: 10px 0 0; }
.lead h2:first-child { margin: 0; }
.note { display: block; font-size: 12.5px; color: var(--tone, var(--muted)); }
.controls { display: flex; flex-wrap: wrap; gap: 8px 20px; align-items: center; margin: 18px 0 8px; }
#search, .run button { background: var(--card); border: 1px solid var(--line); border-radius: 6px; padding: 4px 10px; }
#search { width: 300px; max-width: 100%; }
.legend { display: flex; flex-wrap: wrap; gap: 4px 16px; font-size: 13px; }
.legend span { display: flex; gap: 5px; }
.legend i { width: 14px; }

.tests, .tests > *, .tests > * > tr, .tests > * > tr > * { display: block; }
.tests > * > tr > * { border: 0; padding: 0; }
.tests > * { border-bottom: 1px solid var(--line); padding: 4px 0; }
.tests > thead > tr, .tests .rate {
  display: grid; grid-template-columns: minmax(220px, 1fr) 104px 100px 140px 80px minmax(0, 40%);
  gap: 2px 10px; align-items: center; padding: 1px 0;
}
/* Laying out thousands of cells at once takes seconds on a phone. The margin keeps focus rings whole. */
.test { content-visibility: auto; contain-intrinsic-height: auto 48px; overflow-clip-margin: 4px; }
.rate .badge { white-space: normal; overflow-wrap: normal; }
.name, .title th { font-weight: 400; }
.title ~ .rate .name { padding-left: 14px; }
.opener { all: unset; cursor: pointer; }
.opener:focus-visible { outline: 2px solid var(--accent); }
.opener::before { content: '▸ '; content: '▸ ' / ''; color: var(--muted); }
.opener[aria-expanded='true']::before { content: '▾ '; content: '▾ ' / ''; }
.tests .detail > td { padding: 6px 0 10px 14px; }
.detail h3 { margin-top: 10px; }
.detail table { width: auto; margin-top: 8px; overflow-wrap: normal; }
.detail th, .detail td { vertical-align: middle; }
.detail td + td { white-space: nowrap; }
.run, .since pre { border-left: 3px solid var(--tone, var(--line)); background: var(--page); padding: 6px 12px; margin: 6px 0; }
.run button { cursor: pointer; }
.actions { display: flex; flex-wrap: wrap; gap: 6px 16px; align-items: center; }
.actions span { margin-left: auto; }

.grid { display: grid; grid-auto-flow: column; grid-auto-columns: minmax(0, 18px); gap: 1px; }
.grid button, .legend i {
  height: 22px; padding: 0; border: 0; border-radius: 2px; font: 700 9px/22px system-ui, sans-serif;
  text-align: center; color: var(--card); background: var(--tone); overflow: hidden;
}
.grid button { cursor: pointer; }
:is(.grid, .legend) .pass { background: color-mix(in srgb, var(--tone) 35%, transparent); }
:is(.grid, .legend) .skipped { background: var(--line); color: var(--muted); }
.grid [aria-current], .grid :focus-visible { outline: 2px solid var(--text); outline-offset: 0; z-index: 1; }
${cellGlyphs.join('\n')}
.chart { display: block; fill: var(--tone); }
.chart polyline { fill: none; stroke: var(--accent); stroke-width: 1.5; stroke-linejoin: round; }
.chart .axis { stroke: var(--line); }
.chart .interval { stroke: var(--tone); stroke-width: 6; opacity: 0.35; }

@media (max-width: 1240px) {
  .tests > thead > tr, .tests .rate { grid-template-columns: minmax(0, 1fr) 104px 100px 140px 80px; }
  .runs { grid-column: 1 / -1; }
}
@media (max-width: 720px) {
  main { padding: 16px 10px 48px; }
  .card { padding: 10px; }
  .tests > thead > tr, .tests .rate { grid-template-columns: 100px minmax(0, 1fr) 138px; gap: 4px; padding: 3px 0; }
  .name { grid-column: 1 / -1; }
  .title ~ .rate .name, .tests .detail > td { padding-left: 0; }
  .tests > thead th:not(.runs), .tests .rate .trend { display: none; }
  /* Wide enough for a finger, where there is something to read. */
  .attention .grid { grid-auto-flow: row; grid-template-columns: repeat(auto-fill, minmax(22px, 1fr)); }
  .attention .grid button { height: 26px; font-size: 12px; }
  .run button { padding: 8px 14px; }
  .detail table { font-size: 12px; }
  .detail th, .detail td { padding-right: 6px; }
}
`;
