const filtering = String.raw`
const search = document.getElementById('search');
const attention = document.getElementById('attention');
const tests = [...document.querySelectorAll('.test')];
const wordsOf = new Map();
for (const row of document.querySelectorAll('.rate')) {
  const messages = new Set([...row.querySelectorAll('[data-message]')].map((cell) => cell.dataset.message));
  wordsOf.set(row, [row.dataset.words, ...messages].join(' ').toLowerCase());
}
function filter() {
  closeRun();
  const wanted = search.value.toLowerCase().split(/\s+/);
  for (const [row, words] of wordsOf) {
    const matches = wanted.every((word) => words.includes(word));
    row.hidden = !matches || (attention.checked && !row.classList.contains('attention'));
  }
  for (const test of tests) test.hidden = !test.querySelector('.rate:not([hidden])');
  document.getElementById('no-match').hidden = tests.some((test) => !test.hidden);
}
search.addEventListener('input', filter);
attention.addEventListener('change', filter);
`;

const openingTests = `
function setOpen(test, open) {
  test.querySelector('.detail').hidden = !open;
  test.querySelector('.opener').setAttribute('aria-expanded', String(open));
}
for (const test of tests) {
  test.querySelector('.opener').addEventListener('click', () => setOpen(test, test.querySelector('.detail').hidden));
}
function reveal(hash) {
  const test = tests.find(({ id }) => new URL('#' + id, location).hash === hash);
  if (!test) return;
  search.value = '';
  attention.checked = false;
  filter();
  setOpen(test, true);
  test.scrollIntoView();
}
for (const link of document.querySelectorAll('#findings a')) link.addEventListener('click', () => reveal(link.hash));
addEventListener('hashchange', () => reveal(location.hash));
reveal(location.hash);
`;

const choosingRuns = `
const table = document.querySelector('.tests');
const sources = JSON.parse(table.dataset.sources);
const panel = document.importNode(document.getElementById('chosen-run').content.querySelector('tr'), true);
let chosen;
function closeRun() {
  chosen?.removeAttribute('aria-current');
  chosen = undefined;
  panel.remove();
}
function showRun(cell) {
  const grid = cell.parentElement;
  const { path, report } = sources[cell.dataset.source];
  const top = cell.getBoundingClientRect().top;
  chosen?.removeAttribute('aria-current');
  chosen = cell;
  cell.setAttribute('aria-current', 'true');
  grid.querySelector('[tabindex="0"]').tabIndex = -1;
  cell.tabIndex = 0;
  panel.querySelector('.run').className = 'run ' + cell.className;
  panel.querySelector('strong').textContent = cell.title;
  panel.querySelector('pre').textContent = cell.dataset.message ?? '';
  panel.querySelector('code').textContent = path;
  const link = panel.querySelector('a');
  link.hidden = !report || !grid.dataset.anchor;
  link.href = link.hidden ? '' : report + grid.dataset.anchor;
  const row = cell.closest('tr');
  if (row.nextElementSibling !== panel) row.after(panel);
  // The panel may have left a row above, and the cell must stay under the pointer.
  scrollBy(0, cell.getBoundingClientRect().top - top);
  // Into view, unless that would take its own row off the screen.
  const below = panel.getBoundingClientRect().bottom - innerHeight;
  scrollBy(0, Math.max(0, Math.min(below, row.getBoundingClientRect().top)));
}
function cellAfter(key) {
  const cells = [...chosen.parentElement.querySelectorAll('button')];
  const index = cells.indexOf(chosen);
  return cells[{ ArrowLeft: index - 1, ArrowRight: index + 1, Home: 0, End: cells.length - 1 }[key]];
}
function dismiss() {
  chosen.focus();
  closeRun();
}
// A pointer's focus comes before its click, and moving the panel in between would move that click to another row.
table.addEventListener('focusin', ({ target }) => target.matches('.grid :focus-visible') && showRun(target));
table.addEventListener('click', ({ target }) => {
  const { source, move } = target.dataset;
  if (source) showRun(target);
  else if (move === 'Escape') dismiss();
  else if (move) showRun(cellAfter(move) ?? chosen);
});
table.addEventListener('keydown', (event) => {
  if (event.key === 'Escape' && chosen) return dismiss();
  const moves = ['ArrowLeft', 'ArrowRight', 'Home', 'End'].includes(event.key);
  if (!moves || event.altKey || event.metaKey || !event.target.matches('.grid button')) return;
  event.preventDefault();
  showRun(event.target);
  const next = cellAfter(event.key);
  next?.focus();
  showRun(next ?? chosen);
});
`;

export const script = choosingRuns + filtering + openingTests;
