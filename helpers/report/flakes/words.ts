import { group } from 'd3-array';
import { changes } from '../../flakes/compare.js';
import { type AttemptVerdict, outcomes } from '../../flakes/run.js';
import type { Counts, State } from '../../flakes/state.js';
import type { FlakeSummary } from '../../flakes/summary.js';
import { type TestSummary, leadingChange } from '../../flakes/test-summary.js';
import type { RunSummary } from '../../flakes/timeline.js';
import type { Step, StepTime, Timing } from '../../flakes/timing.js';
import type { Verdict } from '../../history/results.js';
import { formatSeconds } from '../../support/duration.js';
import { cut, glyphs, oneLine } from '../terminal-text.js';
import { plural, formatTally } from '../wording.js';

/** A test's state as reports name it. Worst first. */
const standings = ['broken', 'flaky', 'stopped passing', 'known', 'untested', 'mended', 'steady'] as const;
type Standing = (typeof standings)[number];

export function standingOf({ state, lapse, spell }: TestSummary): Standing {
  if (spell?.mended) return 'mended';
  return lapse?.stoppedPassing ? 'stopped passing' : state;
}

const tones: Record<State, Verdict> = {
  broken: 'fail',
  flaky: 'flaky',
  known: 'known',
  untested: 'skipped',
  steady: 'pass',
};

/** The verdict whose colour and glyph a test's state borrows. */
export function toneOf({ state, lapse }: TestSummary): Verdict {
  return lapse?.stoppedPassing && state === 'untested' ? 'inconclusive' : tones[state];
}

export function formatState(test: TestSummary): string {
  return `${glyphs[toneOf(test)]} ${standingOf(test)}`;
}

const mostReasonCharacters = 300;

export function brief(reason: string): string {
  return cut(oneLine(reason), mostReasonCharacters);
}

export function withReason(text: string, reason?: string): string {
  return reason ? `${text}. ${brief(reason)}` : text;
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
  return formatCounts(test, ['inconclusive', 'known', 'skipped']);
}

export function formatChange({ change, baseline, baselineGroup, moreRuns, moreBaselineRuns }: TestSummary): string {
  if (!change || !baseline) return '';
  const more = [moreRuns && `${moreRuns} more`, moreBaselineRuns && `${moreBaselineRuns} more in the baseline`];
  const advice = change === 'too-few-runs' ? `; needs about ${more.filter(Boolean).join(', and ')}` : '';
  const where = baselineGroup === undefined ? '' : ` on ${baselineGroup}`;
  return `${change} (was ${baseline.failures}/${baseline.runs}${where}${advice})`;
}

export function timingsOf({ duration, measures }: TestSummary): (Timing & { name: string })[] {
  return duration ? [{ name: 'duration', ...duration }, ...measures] : measures;
}

export function formatRun({ startedAt, release }: RunSummary): string {
  return release ? `${formatTime(startedAt)}, ${release}` : formatTime(startedAt);
}

/** "2 pass, 1 fail". */
export function formatCounts(counts: Partial<Counts>, shown: readonly AttemptVerdict[] = outcomes): string {
  return shown
    .filter((outcome) => counts[outcome])
    .map((outcome) => `${counts[outcome] ?? 0} ${outcome}`)
    .join(', ');
}

/** "duration rose from 50.0 s to 100.0 s". */
export function formatMove(name: string, { fromMs, toMs }: Pick<Step, 'fromMs' | 'toMs'>): string {
  return `${name} ${toMs > fromMs ? 'rose' : 'fell'} from ${formatSeconds(fromMs)} to ${formatSeconds(toMs)}`;
}

export function formatWhen({ since, across, inBaseline }: StepTime): string {
  if (across === 'baseline') return 'against the baseline';
  if (inBaseline) return `on ${formatTime(since.startedAt)}, within the baseline`;
  return `on ${formatTime(since.startedAt)}${across === 'upgrade' ? ', at the upgrade' : ''}`;
}

export function stepsOf(test: TestSummary, isWanted: (step: Step) => boolean = () => true): string[] {
  return timingsOf(test).flatMap(({ name, steps }) =>
    steps.filter(isWanted).map((step) => `${formatMove(name, step)} ${formatWhen(step)}`),
  );
}

/** "broken from 2026-01-10 02:00, mended on 2026-01-15 02:00". Empty unless the test's spell is over. */
export function formatMending({ spell }: TestSummary, name = (group: string): string => group): string {
  const end = spell?.mendedOn ?? spell?.knownOn;
  if (!spell || !end) return '';
  const { state, since, mendedOn } = spell;
  const date = ({ startedAt, group }: RunSummary): string =>
    formatTime(startedAt) + (group === undefined ? '' : ` (${name(group)})`);
  return `${state} from ${date(since)}, ${mendedOn ? 'mended on' : 'known since'} ${date(end)}`;
}

/** "known in its latest 9 runs, since 2026-01-22 02:00". */
export function formatLapse({ lapse }: TestSummary): string {
  if (!lapse?.since) return '';
  const runs = lapse.runs === 1 ? 'run, on' : `${lapse.runs} runs, since`;
  return `${lapse.outcomes.join(' or ')} in its latest ${runs} ${formatTime(lapse.since.startedAt)}`;
}

export function formatVerdictChange(test: TestSummary): string {
  const change = leadingChange(test);
  return change ? `${change.before} → ${change.after}` : '';
}

export function needsAttention(test: TestSummary): boolean {
  const changed =
    test.change === 'improved' || (test.verdictChange ?? test.lapse ?? test.spell ?? test.differences) !== undefined;
  return test.failures + test.inconclusive + test.known > 0 || changed || stepsOf(test).length > 0;
}

export function headline({ tests, runCount, baselineRunCount, by, groups }: FlakeSummary): string {
  const each = [...group(tests, ({ id }) => id).values()].map(worstStanding);
  const split = by && groups.length > 1 ? ` on ${plural(groups.length, by)}, each counted by its worst` : '';
  const first = `${plural(each.length, 'test')} in ${plural(runCount, 'run')}${split}: ${formatTally(standings, each) || 'none ran'}.`;
  if (baselineRunCount === undefined) return first;
  const changed = tests.filter(({ verdictChange }) => verdictChange).length;
  const rates = tests.map(({ change }) => change);
  const verdicts = changed > 0 ? `${plural(changed, 'verdict')} changed; rates: ` : '';
  return `${first} Against a baseline of ${plural(baselineRunCount, 'run')}: ${verdicts}${formatTally(changes, rates) || 'none ran'}.`;
}

/** A release that cannot run a test says nothing against those that can. */
function worstStanding(groups: TestSummary[]): Standing {
  const own = groups.map(standingOf);
  return standings.find((standing) => standing !== 'untested' && own.includes(standing)) ?? 'untested';
}

export function leftOutLines({ leftOut }: Pick<FlakeSummary, 'leftOut'>): string[] {
  return leftOut.map(({ path, part, reason }) => oneLine(`Left out ${part ? `${part} of ` : ''}${path}: ${reason}`));
}

export const rateLegend =
  'Rates count attempts that passed or failed, with their 95% Wilson interval. ' +
  '"Under" is the rate that a clean test\'s runs rule out. Times are UTC.';
