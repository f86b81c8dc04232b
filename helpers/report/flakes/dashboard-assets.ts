export const style = `
main { max-width: 1440px; }
ul { margin: 4px 0; padding-left: 20px; overflow-wrap: anywhere; }
.lead h2 { font-size: 15px; margin: 8px 0 0; }
.controls { display: flex; flex-wrap: wrap; gap: 8px 20px; align-items: center; margin: 18px 0 8px; }
.controls input[type='search'] { background: var(--card); border: 1px solid var(--line); border-radius: 6px; padding: 4px 8px; }
.tests > * > tr > * { vertical-align: middle; white-space: nowrap; }
.tests .name { white-space: normal; min-width: 260px; width: 40%; font-weight: 400; }
.tests .name button { all: unset; cursor: pointer; }
.tests .name button:focus-visible { outline: 2px solid var(--accent); }
.tests .name button::before { content: '▸ '; color: var(--muted); }
.tests .name button[aria-expanded='true']::before { content: '▾ '; }
.tests .detail > td { white-space: normal; padding: 6px 0 14px 16px; }
.detail table { width: auto; margin-top: 8px; }
.detail th, .detail td { vertical-align: middle; }
.note { display: block; font-size: 12.5px; color: var(--tone, var(--muted)); }
.grid { display: flex; gap: 1px; }
.grid i {
  flex: none; width: 11px; height: 20px; border-radius: 2px; font: 700 10px/20px system-ui, sans-serif;
  text-align: center; color: var(--card); background: var(--tone, transparent);
}
.grid .pass { background: color-mix(in srgb, var(--tone) 35%, transparent); }
.grid .skipped { background: var(--line); color: var(--muted); }
.legend { display: flex; flex-wrap: wrap; gap: 4px 16px; font-size: 13px; }
.legend .grid { gap: 5px; }
.chart { display: block; fill: var(--tone); }
.chart polyline { fill: none; stroke: var(--accent); stroke-width: 1.5; stroke-linejoin: round; }
.chart .axis { stroke: var(--line); }
.chart .interval { stroke: var(--tone); stroke-width: 6; opacity: 0.35; }
`;

export const script = `
const search = document.getElementById('search');
const attention = document.getElementById('attention');
function filter() {
  const wanted = search.value.trim().toLowerCase();
  const tests = [...document.querySelectorAll('.test')];
  for (const test of tests) {
    const named = test.querySelector('button').textContent.toLowerCase().includes(wanted);
    test.hidden = !named || (attention.checked && !test.classList.contains('attention'));
  }
  document.getElementById('no-match').hidden = tests.some((test) => !test.hidden);
}
search.addEventListener('input', filter);
attention.addEventListener('change', filter);
for (const button of document.querySelectorAll('.test button')) {
  button.addEventListener('click', () => {
    const detail = button.closest('.test').querySelector('.detail');
    detail.hidden = !detail.hidden;
    button.setAttribute('aria-expanded', String(!detail.hidden));
  });
}
`;
