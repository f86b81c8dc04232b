export const runPageStyle = `
dl, dd { margin: 0; }
dt { color: var(--muted); }
dd { overflow-wrap: anywhere; }
.verdicts { display: flex; flex-wrap: wrap; gap: 4px 16px; }
.counts { gap: 8px; margin: 12px 0 16px; }
.counts .badge { font-size: 15px; padding: 3px 13px; border-radius: 15px; }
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
.check .body { padding: 10px 16px 12px; border-top: 1px solid var(--line); }
.check dl { display: grid; grid-template-columns: 144px minmax(0, 1fr); gap: 4px 10px; font-size: 14px; margin-bottom: 6px; }
details:not(.check) > summary { color: var(--muted); font-size: 13px; }
.events td:first-child, .attempts td:is(:first-child, :nth-child(3), :nth-child(4), :last-child) { white-space: nowrap; }
article > p { font-size: 13px; }
article:target { outline: 2px solid var(--accent); scroll-margin-top: 12px; }
@media (max-width: 800px) {
  .check > summary { display: flex; flex-wrap: wrap; }
  .check dl { grid-template-columns: minmax(0, 1fr); }
}
`;
