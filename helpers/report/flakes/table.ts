import type { FlakeSummary, TestSummary } from '../../flakes/summary.js';
import { type Colors, colorsFor, defuseCiCommands, glyphs, paint } from '../terminal-text.js';
import { plural } from '../wording.js';
import * as words from './words.js';

const mostCauses = 3;
/** Upstream names run to 200 characters. A longer name than this pushes only its own line out. */
const widestName = 44;

/** Every test, worst first, with the causes and times of those that need attention. */
export function formatTable(summary: FlakeSummary, colors: Colors = colorsFor()): string {
  const { tests, by } = summary;
  const columns: [string, (test: TestSummary) => string][] = [
    ['STATE', (test) => `${glyphs[words.tones[test.state]]} ${test.state}`],
    ['FAILED', (test) => `${test.failures}/${test.runs}`],
    ['RATE (95%)', words.formatRate],
    ['MEDIAN / P95', (test) => words.formatTiming(test.duration)],
    [by?.toUpperCase() ?? '', (test) => words.oneLine(test.group ?? '')],
    ['TEST', (test) => words.oneLine(test.id)],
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
    const line = [paint(colors, words.tones[test.state], state), ...rest].join('  ').trimEnd();
    const details = detailsOf(test).map((detail) => colors.dim(`    ${words.oneLine(detail)}`));
    return [test.change === 'regressed' ? colors.bold(line) : line, ...details];
  };
  const header = shown.map(({ title, width }) => title.padEnd(width)).join('  ');
  const lines = [
    ...(tests.length > 0 ? [colors.bold(header.trimEnd()), ...tests.flatMap(row), ''] : []),
    words.headline(summary),
    colors.dim(words.rateLegend),
    ...summary.notes.map(words.oneLine),
  ];
  return defuseCiCommands(lines.join('\n'));
}

function detailsOf(test: TestSummary): string[] {
  const { state, since, causes, measures } = test;
  const apart = words.formatApart(test);
  const failed = test.failures > 0;
  const more = causes.length - mostCauses;
  return [
    failed && since && `${state} since ${words.formatTime(since.startedAt)}, ${since.path}`,
    ...causes.slice(0, mostCauses).map(({ cause, count }) => `${count}× ${cause}`),
    more > 0 && `and ${plural(more, 'more cause')}`,
    apart && `counted apart: ${apart}`,
    ...(failed ? measures : []).map((measure) => `${measure.name}: ${words.formatTiming(measure)}`),
    ...words.driftsOf(test),
  ].filter((line): line is string => Boolean(line));
}
