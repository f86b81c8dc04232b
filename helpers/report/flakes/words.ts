import { changes } from '../../flakes/compare.js';
import { type State, states } from '../../flakes/state.js';
import type { FlakeSummary, TestSummary } from '../../flakes/summary.js';
import type { Timing } from '../../flakes/timing.js';
import { formatSeconds } from '../../history/duration.js';
import type { Verdict } from '../../history/results.js';
import { plainText } from '../terminal-text.js';
import { plural } from '../wording.js';

/** The verdict whose colour and glyph a state borrows. */
export const tones: Record<State, Verdict> = {
  broken: 'fail',
  flaky: 'flaky',
  known: 'known',
  untested: 'skipped',
  steady: 'pass',
};

export function oneLine(text: string): string {
  return plainText(text).replace(/\s+/g, ' ').trim();
}

/** Never rounds a rate that is not 0 or 1 to either. */
function percent(fraction: number): string {
  if (fraction > 0 && fraction < 0.01) return `${Number((fraction * 100).toPrecision(1))}%`;
  if (fraction > 0.99 && fraction < 1) return `${Math.floor(fraction * 1000) / 10}%`;
  return `${(fraction * 100).toFixed(fraction > 0 && fraction < 0.0995 ? 1 : 0)}%`;
}

export function formatTime(iso: string): string {
  return iso.slice(0, 16).replace('T', ' ');
}

export function formatRate({ rate, rulesOut, interval: [low, high] }: TestSummary): string {
  if (rate === null) return '';
  return rulesOut === undefined ? `${percent(rate)} (${percent(low)}–${percent(high)})` : `under ${percent(rulesOut)}`;
}

export function formatTiming(timing: Timing | undefined): string {
  return timing ? `${formatSeconds(timing.medianMs)} / ${formatSeconds(timing.p95Ms)}` : '';
}

export function formatApart(test: TestSummary): string {
  return (['inconclusive', 'known', 'skipped'] as const)
    .filter((outcome) => test[outcome] > 0)
    .map((outcome) => `${test[outcome]} ${outcome}`)
    .join(', ');
}

export function formatChange({ change, baseline, moreRuns, moreBaselineRuns }: TestSummary): string {
  if (!change || !baseline) return '';
  const more = [moreRuns && `${moreRuns} more`, moreBaselineRuns && `${moreBaselineRuns} more in the baseline`];
  const advice = change === 'too-few-runs' ? `; needs about ${more.filter(Boolean).join(', and ')}` : '';
  return `${change} (was ${baseline.failures}/${baseline.runs}${advice})`;
}

export function timingsOf({ duration, measures }: TestSummary): (Timing & { name: string })[] {
  return duration ? [{ name: 'duration', ...duration }, ...measures] : measures;
}

export function driftsOf(test: TestSummary): string[] {
  return timingsOf(test).flatMap(({ name, drift }) =>
    drift ? [`${name} drifted from ${formatSeconds(drift.fromMs)} to ${formatSeconds(drift.toMs)}`] : [],
  );
}

export function needsAttention(test: TestSummary): boolean {
  return test.failures + test.inconclusive + test.known > 0 || test.change === 'improved' || driftsOf(test).length > 0;
}

export function headline({ tests, runCount, baselineRunCount, by, groups }: FlakeSummary): string {
  const tally = (words: readonly string[], key: 'state' | 'change'): string =>
    words
      .map((word) => ({ word, count: tests.filter((test) => test[key] === word).length }))
      .filter(({ count }) => count > 0)
      .map(({ word, count }) => `${count} ${word}`)
      .join(', ') || 'none ran';
  const split = by ? `, counted apart for ${plural(groups.length, by)}` : '';
  const testCount = new Set(tests.map(({ id }) => id)).size;
  const first = `${plural(testCount, 'test')} in ${plural(runCount, 'run')}${split}: ${tally(states, 'state')}.`;
  if (baselineRunCount === undefined) return first;
  return `${first} Against a baseline of ${plural(baselineRunCount, 'run')}: ${tally(changes, 'change')}.`;
}

export function leftOutLines({ leftOut }: Pick<FlakeSummary, 'leftOut'>): string[] {
  return leftOut.map(({ path, part, reason }) => oneLine(`Left out ${part ? `${part} of ` : ''}${path}: ${reason}`));
}

export const rateLegend =
  'Rates count attempts that passed or failed, with their 95% Wilson interval. ' +
  '"Under" is the rate that a clean test\'s runs rule out. Times are UTC.';
