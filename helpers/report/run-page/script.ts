/** An element's `data-keys` holds a `verdict:area` for each check that it belongs to. */
const filtering = `
const form = document.querySelector('form#filters');
const filters = [...form.querySelectorAll('select')];
const [area, verdict] = filters;
function matches(key) {
  const [itsVerdict, itsArea] = key.split(':');
  return ['', itsVerdict].includes(verdict.value) && ['', itsArea].includes(area.value);
}
function applyFilters() {
  for (const item of document.querySelectorAll('[data-keys]')) item.hidden = !item.dataset.keys.split(' ').some(matches);
  for (const group of document.querySelectorAll('[data-group]')) {
    group.hidden = !group.querySelector('[data-keys]:not([hidden])');
  }
  form.querySelector('#shown').textContent = document.querySelectorAll('.check:not([hidden])').length;
}
function clearFilters() {
  for (const filter of filters) filter.value = '';
  filtersChanged();
}
form.addEventListener('change', filtersChanged);
form.addEventListener('reset', clearFilters);
form.hidden = false;
`;

/** The address holds the filters as `?area=…&verdict=…`, and a check or a timeline as its fragment. */
const address = `
function target() {
  const name = location.hash.slice(1);
  try {
    return document.getElementById(name) ?? document.getElementById(decodeURIComponent(name));
  } catch {
    return null;
  }
}
function filtersChanged() {
  applyFilters();
  const url = new URL(location.href);
  for (const { id, value } of filters) value ? url.searchParams.set(id, value) : url.searchParams.delete(id);
  if (target()?.closest('[hidden]')) url.hash = '';
  try {
    history.replaceState(null, '', url);
  } catch {
    // A CI server's sandbox may forbid this, and the filters work without it.
  }
}
function showTarget() {
  const entry = target()?.closest('[data-keys]');
  if (!entry) return;
  if (entry.hidden) clearFilters();
  if (entry.matches('details')) entry.open = true;
  entry.querySelector(':scope > summary')?.focus({ preventScroll: true });
  entry.scrollIntoView();
}
function readAddress() {
  for (const filter of filters) {
    const wanted = new URLSearchParams(location.search).get(filter.id);
    filter.value = [...filter.options].some(({ value }) => value === wanted) ? wanted : '';
  }
  applyFilters();
  showTarget();
}
addEventListener('popstate', readAddress);
addEventListener('load', showTarget);
readAddress();
`;

/** A page served over plain HTTP has no clipboard API, so the command is selected first. */
const copying = `
for (const button of document.querySelectorAll('.copy')) {
  const command = button.previousElementSibling;
  button.addEventListener('click', async () => {
    getSelection().selectAllChildren(command);
    const copied = await navigator.clipboard?.writeText(command.textContent).then(() => true, () => false);
    button.textContent = copied || document.execCommand('copy') ? 'Copied' : 'Selected: copy it';
  });
  button.addEventListener('blur', () => (button.textContent = 'Copy'));
  button.hidden = false;
}
`;

export const runPageScript = filtering + address + copying;
