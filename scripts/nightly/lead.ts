/** The words that a night's summary and dashboard open with. */
import type { TestSummary } from '../../helpers/flakes/test-summary.js';
import type { Lead } from '../../helpers/report/flakes/index.js';
import { describeProgress } from '../../helpers/report/hunt.js';
import { firstLine } from '../../helpers/report/terminal-text.js';
import { costOfBreakdown } from '../../helpers/report/wording.js';
import { whyUnearned } from '../../helpers/search/findings.js';
import { exitCode } from '../../helpers/support/exit.js';
import { acceptedFile } from './accepted.js';
import type { ReleaseNews } from './news.js';
import type { JudgedHunt, JudgedRun } from './outcomes.js';

export interface NightsNews {
  releases: ReleaseNews[];
  hunts: JudgedHunt[];
  regressed: TestSummary[];
  /** Accepted bugs that no stack had. */
  stale: string[];
}

export function leadOf(title: string, { releases, hunts, regressed, stale }: NightsNews): Lead {
  const runs = releases.map(({ run }) => run);
  const failing = (key: 'newlyFailing' | 'stillFailing'): string[] =>
    releases.flatMap((each) =>
      each[key].map(({ id, verdict, message }) => `${id} on ${each.run.release}, ${verdict}: ${firstLine(message)}`),
    );
  const newlyFailing = failing('newlyFailing');
  const sections = [
    { heading: 'Ended early', items: runs.flatMap(describeBreakdown) },
    { heading: 'Newly failing', items: newlyFailing.length > 0 ? newlyFailing : ['Nothing.'] },
    { heading: 'Found by hunting', items: hunts.flatMap(describeFindings) },
    { heading: 'Changed since the last green night', items: releases.flatMap(describeChanges) },
    { heading: 'Rates that regressed', items: regressed.map(describeRegression) },
    { heading: 'Still failing', items: failing('stillFailing') },
    { heading: 'Accepted bugs', items: [...describeAccepted(runs, hunts), ...stale.map(describeStale)] },
    { heading: 'Releases', items: runs.map((run) => `${run.release}: ${describeRun(run)}`) },
    { heading: 'Hunts', items: hunts.map((hunt) => `${hunt.name}: ${describeHunt(hunt)}`) },
  ];
  return { title, sections: sections.filter(({ items }) => items.length > 0) };
}

function describeBreakdown({ release, results }: JudgedRun): string[] {
  return results?.breakdown ? [`${release}: ${results.breakdown.cause} ${costOfBreakdown(results) ?? ''}`] : [];
}

function describeFindings({ night, name, failing }: JudgedHunt): string[] {
  return failing.map(
    ({ signature, status, message, timeline }) =>
      `${signature}, ${status}: ${firstLine(message)} See ${night}/${name}/${timeline}`,
  );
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

function describeRegression({ id, group = '', failures, runs, baseline, baselineGroup }: TestSummary): string {
  const earlier = baselineGroup === undefined ? 'earlier nights' : `earlier nights of ${baselineGroup}`;
  return `${id} on ${group}: ${failures}/${runs} tonight, ${baseline?.failures ?? 0}/${baseline?.runs ?? 0} on ${earlier}`;
}

function describeAccepted(runs: JudgedRun[], hunts: JudgedHunt[]): string[] {
  const ofRuns = runs.flatMap(({ release, accepted }) =>
    accepted.map(({ id, fixedIn = '' }) => `${id} on ${release}. ${fixedIn}`),
  );
  const ofHunts = hunts.flatMap(({ accepted }) =>
    accepted.map(({ signature, upstream }) => `${signature}. ${upstream?.reason ?? ''}`),
  );
  return [...new Set([...ofRuns, ...ofHunts])];
}

function describeStale(name: string): string {
  return `Stale: tonight's stacks have moved past the fix for ${name}. Remove it from ${acceptedFile}, unless you pin an older one elsewhere.`;
}

function describeEnding(code: number | undefined): string {
  return code === undefined ? 'it did not run to its end' : `podlife exited ${code}`;
}

function describeRun({ results, exitCode: code, outcome, accepted }: JudgedRun): string {
  if (!results) return `no results; ${describeEnding(code)}. Its log has the cause.`;
  const seen = results.checks.map((check) => (accepted.includes(check) ? 'accepted' : check.verdict));
  const counts = [...new Set(seen)]
    .sort()
    .map((verdict) => `${seen.filter((each) => each === verdict).length} ${verdict}`);
  const remarks = [
    results.interrupted && 'interrupted',
    outcome !== exitCode.ok && describeEnding(code),
    ...results.errors.map(firstLine),
  ];
  return [counts.join(', '), ...remarks].filter(Boolean).join('; ');
}

function describeHunt({ findings, exitCode: code, outcome }: JudgedHunt): string {
  if (!findings) return `no readable findings.json; ${describeEnding(code)}. Its log has the cause.`;
  return [
    ...findings.hunts.map(({ foundOn, seed }) => `${foundOn}, seed ${seed}`),
    describeProgress(findings),
    ...(outcome === exitCode.ok ? [] : [describeEnding(code)]),
    ...findings.hunts.flatMap(({ errors }) => errors.map(firstLine)),
    ...whyUnearned(findings),
  ].join('; ');
}
