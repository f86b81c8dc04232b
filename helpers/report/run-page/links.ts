/** How one part of the page names another, or a file. */
import type { CheckResult } from '../../history/results.js';
import { type Html, html } from '../html.js';
import { areaOf } from '../wording.js';

export function checkHref(id: string): string {
  return `#${encodeURIComponent(id)}`;
}

/** The leading "./" keeps any path from reading as a scheme or a host. */
export function fileLink(path: string, words: string): Html {
  return html`<a href="./${path.split('/').map(encodeURIComponent).join('/')}">${words}</a>`;
}

/** What the page's filters match. */
export function filterKey(check: CheckResult): string {
  return `${check.verdict}:${encodeURIComponent(areaOf(check))}`;
}
