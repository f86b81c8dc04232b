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

/**
 * The view lives after the "#", which a page opened from a file may rewrite: `#q=WORDS&attention=1&open=ID&test=ID&run=…`.
 * One open test and nothing else is `#test-ID`.
 */
const keepingTheView = `
const folds = [...document.querySelectorAll('details[data-fold]')];
const runsByGroup = new Map(JSON.parse(table.dataset.runs));
const idOf = (test) => test.id.slice('test-'.length);
const anchorOf = (test) => new URL('#' + test.id, location).hash;
const runsOf = (grid) => runsByGroup.get(grid.dataset.group);
function hashOfView() {
  const view = new URLSearchParams();
  const open = tests.filter((test) => !test.querySelector('.detail').hidden);
  if (search.value) view.set('q', search.value);
  if (attention.checked) view.set('attention', '1');
  for (const test of open) view.append('open', idOf(test));
  for (const fold of folds) if (fold.open) view.append('unfold', fold.dataset.fold);
  if (chosen) {
    const grid = chosen.parentElement;
    view.set('test', idOf(grid.closest('.test')));
    if (grid.dataset.group) view.set('on', grid.dataset.group);
    view.set('run', runsOf(grid)[[...grid.children].indexOf(chosen)]);
  }
  const size = [...view].length;
  if (size === 1 && open.length === 1) return anchorOf(open[0]);
  return size > 0 ? '#' + view : '';
}
function saveView() {
  const hash = hashOfView();
  if (hash !== location.hash) history.replaceState(null, '', location.href.split('#')[0] + hash);
}
function viewOf(hash) {
  const test = tests.find((each) => anchorOf(each) === hash);
  return new URLSearchParams(test ? { open: idOf(test) } : hash.slice(1));
}
function cellOf(view) {
  const test = tests.find((each) => idOf(each) === view.get('test'));
  const grids = [...(test?.querySelectorAll('.rate:not([hidden]) .grid') ?? [])];
  const grid = grids.find(({ dataset }) => dataset.group === (view.get('on') ?? ''));
  const cell = grid?.children[runsOf(grid).indexOf(view.get('run'))];
  return cell?.matches('button') ? cell : undefined;
}
function restoreView() {
  const view = viewOf(location.hash);
  search.value = view.get('q') ?? '';
  attention.checked = view.has('attention');
  filter();
  const open = tests.filter((test) => view.getAll('open').includes(idOf(test)));
  for (const test of tests) setOpen(test, open.includes(test));
  for (const fold of folds) fold.open = view.getAll('unfold').includes(fold.dataset.fold);
  const cell = cellOf(view);
  if (cell) {
    cell.scrollIntoView({ block: 'center' });
    showRun(cell);
  } else if (open.some((test) => !test.hidden)) open.find((test) => !test.hidden).scrollIntoView();
  else if (search.value || attention.checked) search.scrollIntoView();
}
// These reach the document after the handlers that change the view.
for (const type of ['input', 'change', 'click', 'keydown', 'focusin']) document.addEventListener(type, saveView);
for (const fold of folds) fold.addEventListener('toggle', saveView);
// Unlike hashchange, this comes at once, so that nothing saves the old view over the new address.
addEventListener('popstate', restoreView);
restoreView();
`;

export const script = choosingRuns + filtering + openingTests + keepingTheView;
