import semver from 'semver';
import { type RunChanges, compareRuns } from '../../helpers/flakes/changes.js';
import type { TestSummary } from '../../helpers/flakes/test-summary.js';
import { exitCode } from '../../helpers/history/exit.js';
import type { CheckResult, Results } from '../../helpers/history/results.js';
import type { Lead } from '../../helpers/report/flakes/index.js';
import { firstLine } from '../../helpers/report/terminal-text.js';
import { type ReleaseRun, failingChecks, listNights, listReleases, outcomeOf, readReleaseRun } from './nights.js';

export interface ReleaseNews {
  run: ReleaseRun;
  newlyFailing: CheckResult[];
  stillFailing: CheckResult[];
  lastGreen?: { night: string; changes: RunChanges };
}

export function newsOf(history: string, night: string, release: string): ReleaseNews {
  const run = readReleaseRun(history, night, release);
  const news: ReleaseNews = { run, newlyFailing: [], stillFailing: [] };
  if (!run.results) return news;

  // A night on which a check could not tell, or did not run, neither begins nor ends its failing.
  const failedLastTime = new Map<string, boolean>();
  for (const earlier of earlierRuns(history, night, release)) {
    for (const { id, verdict } of earlier.results?.checks ?? []) {
      if (failedLastTime.has(id) || verdict === 'inconclusive' || verdict === 'skipped') continue;
      failedLastTime.set(id, verdict === 'fail' || verdict === 'flaky');
    }
    if (earlier.results && outcomeOf(earlier) === exitCode.ok) {
      news.lastGreen ??= { night: earlier.night, changes: compareRuns([earlier.results], finishedPart(run.results)) };
    }
  }
  for (const check of failingChecks(run))
    news[failedLastTime.get(check.id) ? 'stillFailing' : 'newlyFailing'].push(check);
  return news;
}

/** A check that an interrupt cut short has not stopped passing. */
function finishedPart(results: Results): Results {
  if (!results.interrupted) return results;
  return { ...results, checks: results.checks.filter(({ verdict }) => verdict !== 'inconclusive') };
}

/** Newest first. A night without this release lends its nearest patch, so that a bump is compared too. */
function* earlierRuns(history: string, night: string, release: string): Generator<ReleaseRun> {
  const minor = `${semver.major(release)}.${semver.minor(release)}.x`;
  for (const earlier of listNights(history).reverse()) {
    if (earlier >= night) continue;
    const releases = listReleases(history, earlier);
    const match = releases.includes(release) ? release : semver.maxSatisfying(releases, minor);
    if (match) yield readReleaseRun(history, earlier, match);
  }
}

export function leadOf(title: string, news: ReleaseNews[], regressed: TestSummary[]): Lead {
  const failing = (key: 'newlyFailing' | 'stillFailing'): string[] =>
    news.flatMap((each) =>
      each[key].map(({ id, verdict, message }) => `${id} on ${each.run.release}, ${verdict}: ${firstLine(message)}`),
    );
  const newlyFailing = failing('newlyFailing');
  const sections = [
    { heading: 'Newly failing', items: newlyFailing.length > 0 ? newlyFailing : ['Nothing.'] },
    { heading: 'Changed since the last green night', items: news.flatMap(describeChanges) },
    { heading: 'Rates that regressed', items: regressed.map(describeRegression) },
    { heading: 'Still failing', items: failing('stillFailing') },
    { heading: 'Releases', items: news.map(({ run }) => `${run.release}: ${describeRun(run)}`) },
  ];
  return { title, sections: sections.filter(({ items }) => items.length > 0) };
}

function describeChanges({ run: { release, results }, lastGreen }: ReleaseNews): string[] {
  if (!results) return [`${release}: no results tonight to compare.`];
  if (!lastGreen) return [`${release}: the history has no earlier green night.`];
  const { cluster, verdicts, added, notSelected } = lastGreen.changes;
  const changes = [
    ...cluster.map(({ what, before, after }) => `${what} ${before} → ${after}`),
    ...verdicts.map(({ id, before, after }) => `${id} ${before} → ${after}`),
    ...(added.length > 0 ? [`new checks: ${added.join(', ')}`] : []),
    ...(notSelected.length > 0 ? [`not run tonight: ${notSelected.join(', ')}`] : []),
  ];
  return (changes.length > 0 ? changes : ['nothing']).map(
    (change) => `${release}, since ${lastGreen.night}: ${change}`,
  );
}

function describeRegression({ id, group = '', failures, runs, baseline }: TestSummary): string {
  return `${id} on ${group}: ${failures}/${runs} tonight, ${baseline?.failures ?? 0}/${baseline?.runs ?? 0} on earlier nights`;
}

function describeRun({ results, exitCode: code }: ReleaseRun): string {
  const ending = code === undefined ? 'it did not run to its end' : `podlife exited ${code}`;
  if (!results) return `no results; ${ending}. Its log has the cause.`;
  const seen = results.checks.map(({ verdict }) => verdict);
  const counts = [...new Set(seen)]
    .sort()
    .map((verdict) => `${seen.filter((each) => each === verdict).length} ${verdict}`);
  const remarks = [
    results.interrupted && 'interrupted',
    code !== exitCode.ok && ending,
    ...results.errors.map(firstLine),
  ];
  return [counts.join(', '), ...remarks].filter(Boolean).join('; ');
}
