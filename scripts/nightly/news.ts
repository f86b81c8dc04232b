/** What is new in one release's run, against the earlier nights. */
import semver from 'semver';
import { type RunChanges, compareRuns } from '../../helpers/flakes/changes.js';
import type { CheckResult, Results } from '../../helpers/history/results.js';
import { exitCode } from '../../helpers/support/exit.js';
import type { Accepted } from './accepted.js';
import { type ReleaseRun, listNights, listReleases, readReleaseRun } from './nights.js';
import { type JudgedRun, judgeRun } from './outcomes.js';

export interface ReleaseNews {
  run: JudgedRun;
  newlyFailing: CheckResult[];
  stillFailing: CheckResult[];
  lastGreen?: { night: string; changes: RunChanges };
}

export function newsOf(history: string, night: string, release: string, accepted: Accepted): ReleaseNews {
  const run = judgeRun(readReleaseRun(history, night, release), accepted);
  const news: ReleaseNews = { run, newlyFailing: [], stillFailing: [] };
  if (!run.results) return news;

  // A night on which a check could not tell, or did not run, neither begins nor ends its failing.
  const failedLastTime = new Map<string, boolean>();
  for (const stored of earlierRuns(history, night, release)) {
    const earlier = judgeRun(stored, accepted);
    for (const check of earlier.results?.checks ?? []) {
      if (failedLastTime.has(check.id) || check.verdict === 'inconclusive' || check.verdict === 'skipped') continue;
      failedLastTime.set(check.id, earlier.failing.includes(check));
    }
    if (earlier.results && earlier.outcome === exitCode.ok)
      news.lastGreen ??= { night: earlier.night, changes: changesSince(earlier.results, run.results, run.accepted) };
  }
  for (const check of run.failing) news[failedLastTime.get(check.id) ? 'stillFailing' : 'newlyFailing'].push(check);
  return news;
}

/** A race that is known, or a bug that is accepted, shows on some nights and not on others. That is no regression. */
function changesSince(green: Results, tonight: Results, accepted: CheckResult[]): RunChanges {
  const changes = compareRuns([green], finishedPart(tonight));
  const races = tonight.checks.filter(({ verdict, knownIssue }) => verdict === 'known' && knownIssue?.intermittent);
  const expected = [...races, ...accepted].map(({ id }) => id);
  const regressed = changes.verdicts.some(({ id, kind }) => kind === 'broken' && !expected.includes(id));
  return { ...changes, regressed };
}

/** A check that an interrupt cut short has not stopped passing. */
function finishedPart(results: Results): Results {
  if (!results.interrupted) return results;
  return { ...results, checks: results.checks.filter(({ verdict }) => verdict !== 'inconclusive') };
}

/** Newest first. Where a night lacks this release, its highest patch of that minor stands in, so a bump is compared too. */
function* earlierRuns(history: string, night: string, release: string): Generator<ReleaseRun> {
  const minor = `${semver.major(release)}.${semver.minor(release)}.x`;
  for (const earlier of listNights(history).reverse()) {
    if (earlier >= night) continue;
    const releases = listReleases(history, earlier);
    const match = releases.includes(release) ? release : semver.maxSatisfying(releases, minor);
    if (match) yield readReleaseRun(history, earlier, match);
  }
}
