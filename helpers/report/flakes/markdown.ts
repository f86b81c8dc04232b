import { markdownList, markdownText } from '../markdown.js';
import { cut, oneLine } from '../terminal-text.js';
import type { FlakeSummary } from '../../flakes/summary.js';
import type { TestSummary } from '../../flakes/test-summary.js';
import { type Lead, headlineLines, headlinesOf } from './headlines.js';
import * as words from './words.js';

/** GitHub drops a job summary of more than 1 MiB. */
const mostRows = 100;
const mostCharacters = 600;

/** For a CI job summary: only the tests that need attention get a row. */
export function formatMarkdown(summary: FlakeSummary, lead?: Lead): string {
  const worrying = summary.tests.filter(words.needsAttention);
  const rest = summary.tests.length - Math.min(worrying.length, mostRows);
  const restAre = worrying.length > mostRows ? 'are in the dashboard' : 'never failed';
  const sections = headlinesOf(summary);
  const blocks = [
    lead && `# ${escape(lead.title)}`,
    ...(lead?.sections ?? []).flatMap(({ heading, items }) => [`## ${escape(heading)}`, list(items)]),
    '## Flake rates',
    escape(words.headline(summary)),
    list(words.leftOutLines(summary)),
    ...sections.flatMap(({ heading, headlines }) => [`### ${escape(heading)}`, list(headlineLines(headlines))]),
    sections.length > 0 && worrying.length > 0 && '### Tests that need attention',
    worrying.length > 0 && table(summary, worrying.slice(0, mostRows)),
    rest > 0 && `Not listed: ${rest} that ${restAre}.`,
    list(summary.notes),
    words.rateLegend,
  ];
  return `${blocks.filter(Boolean).join('\n\n')}\n`;
}

function table({ by }: FlakeSummary, tests: TestSummary[]): string {
  const columns: [string, (test: TestSummary) => string][] = [
    ['Test', (test) => test.id],
    [by ? by.charAt(0).toUpperCase() + by.slice(1) : '', (test) => test.group ?? ''],
    ['State', words.formatState],
    ['Since', ({ since }) => (since ? words.formatTime(since.startedAt) : '')],
    ['Was', (test) => words.formatMending(test)],
    ['Failed', (test) => `${test.failures}/${test.runs}`],
    ['Rate (95%)', words.formatRate],
    ['Verdict', words.formatVerdictChange],
    ['Change', words.formatChange],
    ['Counted apart', words.formatApart],
    ['Median / p95', (test) => words.formatTiming(test.duration)],
    ['Steps', (test) => words.stepsOf(test).join('; ')],
    ['Commonest cause', ({ causes: [first] }) => (first ? `${first.count}× ${first.cause}` : '')],
  ];
  const shown = columns.filter(([, cell]) => tests.some(cell));
  return [
    shown.map(([title]) => title),
    shown.map(() => '---'),
    ...tests.map((test) => shown.map(([, cell]) => escape(cell(test)))),
  ]
    .map((cells) => `| ${cells.join(' | ')} |`)
    .join('\n');
}

function list(items: string[]): string {
  return markdownList(items.map(escape));
}

function escape(text: string): string {
  return markdownText(cut(oneLine(text), mostCharacters));
}
