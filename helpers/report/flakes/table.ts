import type { FlakeSummary } from '../../flakes/summary.js';
import type { TestSummary } from '../../flakes/test-summary.js';
import { type Colors, colorsFor, defuseCiCommands, oneLine, paint } from '../terminal-text.js';
import { plural } from '../wording.js';
import { headlineLines, headlinesOf } from './headlines.js';
import * as words from './words.js';

const mostCauses = 3;
/** Upstream names run to 200 characters. A longer name than this pushes only its own line out. */
const widestName = 44;

/** What was found, and then every test, worst first, with the causes and times of those that need attention. */
export function formatTable(summary: FlakeSummary, colors: Colors = colorsFor()): string {
  const { tests, by } = summary;
  const columns: [string, (test: TestSummary) => string][] = [
    ['STATE', words.formatState],
    ['FAILED', (test) => `${test.failures}/${test.runs}`],
    ['RATE (95%)', words.formatRate],
    ['MEDIAN / P95', (test) => words.formatTiming(test.duration)],
    [by?.toUpperCase() ?? '', (test) => oneLine(test.group ?? '')],
    ['TEST', (test) => oneLine(test.id)],
    ['VERDICT', words.formatVerdictChange],
    ['CHANGE', words.formatChange],
  ];
  const shown = columns
    .filter(([, cell]) => tests.some(cell))
    .map(([title, cell]) => {
      const widest = tests.reduce((width, test) => Math.max(width, cell(test).length), title.length);
      return { title, cell, width: Math.min(widest, widestName) };
    });

  const row = (test: TestSummary): string[] => {
    const [state = '', ...rest] = shown.map(({ cell, width }) => cell(test).padEnd(width));
    const line = [paint(colors, words.toneOf(test), state), ...rest].join('  ').trimEnd();
    const details = detailsOf(test).map((detail) => colors.dim(`    ${oneLine(detail)}`));
    return [test.change === 'regressed' ? colors.bold(line) : line, ...details];
  };
  const header = shown.map(({ title, width }) => title.padEnd(width)).join('  ');
  const lines = [
    ...headlinesOf(summary).flatMap(({ heading, headlines }) => [
      colors.bold(heading),
      ...headlineLines(headlines).map((line) => `  ${line}`),
      '',
    ]),
    ...(tests.length > 0 ? [colors.bold(header.trimEnd()), ...tests.flatMap(row), ''] : []),
    words.headline(summary),
    colors.dim(words.rateLegend),
    ...summary.notes.map(oneLine),
  ];
  return defuseCiCommands(lines.join('\n'));
}

function detailsOf(test: TestSummary): string[] {
  const { since, saidThen, lapse, causes, measures } = test;
  const apart = words.formatApart(test);
  const failed = test.failures > 0;
  const more = causes.length - mostCauses;
  return [
    words.formatMending(test),
    (failed || lapse?.stoppedPassing) &&
      !test.spell?.mended &&
      !test.spell?.knownOn &&
      since &&
      `${words.standingOf(test)} since ${words.formatTime(since.startedAt)}, ${saidThen?.path ?? since.path}`,
    lapse && !lapse.stoppedPassing && words.withReason(words.formatLapse(test), lapse.reason?.message),
    ...causes.slice(0, mostCauses).map(({ cause, count }) => `${count}× ${cause}`),
    more > 0 && `and ${plural(more, 'more cause')}`,
    apart && `counted apart: ${apart}`,
    ...(failed ? measures : []).map((measure) => `${measure.name}: ${words.formatTiming(measure)}`),
    ...words.stepsOf(test),
  ].filter((line): line is string => Boolean(line));
}
