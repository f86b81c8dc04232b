export const runPageStyle = `
dl, dd { margin: 0; }
dt { color: var(--muted); }
dd { overflow-wrap: anywhere; }
.verdicts { display: flex; flex-wrap: wrap; gap: 4px 16px; }
.glance { margin-top: 14px; }
.glance.notice > h2 { font-size: 20px; color: var(--tone); }
.counts { gap: 6px; }
.glance h3 { margin-top: 10px; }
.glance .muted { font-size: 13.5px; }
.glance .named { display: flex; flex-wrap: wrap; gap: 2px 18px; padding: 0; list-style: none; font-size: 14px; }
.named li { display: flex; align-items: baseline; gap: 6px; min-width: 0; }
.named .glyph { color: var(--tone); font-weight: 600; }
.told li { display: grid; flex-basis: 100%; grid-template-columns: 12px 280px minmax(0, 1fr); }
.told .muted { overflow: hidden; text-overflow: ellipsis; white-space: nowrap; }
button { padding: 2px 10px; border: 1px solid var(--line); border-radius: 6px; background: var(--card); cursor: pointer; }
.facts { display: grid; grid-template-columns: repeat(auto-fill, minmax(230px, 1fr)); gap: 8px 20px; margin-bottom: 8px; font-size: 14px; }
.facts dt { font-size: 12px; }
.notice { border-left: 4px solid var(--tone); }
.notice h2 { font-size: 15px; margin: 0; }
.notice ul { margin: 4px 0 0; padding-left: 20px; }
.message { white-space: pre-wrap; overflow-wrap: anywhere; }
.command { user-select: all; }
.links a { margin-left: 8px; }
.bar { display: flex; flex-wrap: wrap; justify-content: space-between; align-items: baseline; gap: 8px; margin: 26px 0 10px; }
.bar h2 { margin: 0; }
#filters { display: flex; flex-wrap: wrap; align-items: baseline; gap: 8px; font-size: 14px; }
#filters select { margin-right: 8px; }
.check { background: var(--card); border: 1px solid var(--line); border-radius: 8px; margin: 4px 0; }
.check[open] { margin: 10px 0; box-shadow: inset 3px 0 var(--tone); }
.check > summary { display: grid; grid-template-columns: 10px 124px 270px 1fr auto; gap: 4px 10px; align-items: baseline; padding: 7px 16px; font-size: 14px; }
.check > summary::-webkit-details-marker { display: none; }
.check > summary::before { content: '▸' / ''; color: var(--muted); }
.check[open] > summary::before { content: '▾' / ''; }
.check > summary code { font-weight: 600; }
.not-checked { color: var(--inconclusive); font-weight: 600; white-space: nowrap; }
.check dd ul { margin: 0; padding-left: 18px; }
.check .body { scroll-margin-top: 120px; padding: 10px 16px 12px; border-top: 1px solid var(--line); }
.check dl { display: grid; grid-template-columns: 144px minmax(0, 1fr); gap: 4px 10px; font-size: 14px; margin-bottom: 6px; }
details:not(.check) > summary { color: var(--muted); font-size: 13px; }
.events td:first-child, .attempts td:is(:first-child, :nth-child(3), :nth-child(4), :last-child) { white-space: nowrap; }
article { content-visibility: auto; contain-intrinsic-size: auto 400px; }
article > p { font-size: 13px; }
.check:has(> :target), article:target { outline: 2px solid var(--accent); scroll-margin-top: 12px; }
@media (max-width: 800px) {
  main { padding: 14px 10px 48px; }
  h1 { font-size: 20px; }
  .check > summary { display: flex; flex-wrap: wrap; }
  .check dl { grid-template-columns: minmax(0, 1fr); }
  .check .body, article.card { padding-inline: 10px; }
  .told li { display: flex; }
  .told .muted { display: none; }
}
`;
