/** The words that a night's summary and dashboard open with. */
import type { VerdictChange } from '../../helpers/flakes/changes.js';
import type { TestSummary } from '../../helpers/flakes/test-summary.js';
import type { Lead } from '../../helpers/report/flakes/index.js';
import { describeProgress } from '../../helpers/report/hunt.js';
import { firstLine } from '../../helpers/report/terminal-text.js';
import { whyUnearned } from '../../helpers/search/findings.js';
import { exitCode } from '../../helpers/support/exit.js';
import { acceptedFile } from './accepted.js';
import type { ReleaseNews } from './news.js';
import type { JudgedHunt, JudgedRun } from './outcomes.js';
import { couldNotTell, describeEnding, endedEarly } from './troubles.js';

export interface NightsNews {
  releases: ReleaseNews[];
  hunts: JudgedHunt[];
  regressed: TestSummary[];
  /** Accepted bugs that no stack had. */
  stale: string[];
  /** What could not be read in the history, a line each. */
  leftOut: string[];
  isGreen: boolean;
}

export function leadOf(title: string, { releases, hunts, regressed, stale, leftOut, isGreen }: NightsNews): Lead {
  const runs = releases.map(({ run }) => run);
  const failing = (key: 'newlyFailing' | 'stillFailing'): string[] =>
    releases.flatMap((each) =>
      each[key].map(({ id, verdict, message }) => `${id} on ${each.run.release}, ${verdict}: ${firstLine(message)}`),
    );
  // A bad night opens with what made it bad, so changes that failed nothing come after that.
  const broken = releases.filter(({ lastGreen }) => lastGreen?.changes.regressed);
  const others = releases.filter((each) => !broken.includes(each));
  const changes = {
    heading: 'Changed since the last green night',
    items: [...broken, ...others].flatMap(describeChanges),
  };
  const sections = [
    { heading: 'Ended early', items: endedEarly(runs, hunts) },
    { heading: 'Newly failing', items: isGreen ? ['Nothing.'] : failing('newlyFailing') },
    { heading: 'Found by hunting', items: hunts.flatMap(describeFindings) },
    { heading: 'Could not tell', items: [...couldNotTell(runs, hunts), ...leftOut] },
    ...(broken.length > 0 ? [changes] : []),
    { heading: 'Rates that regressed', items: regressed.map(describeRegression) },
    { heading: 'Still failing', items: failing('stillFailing') },
    ...(broken.length > 0 ? [] : [changes]),
    { heading: 'Accepted bugs', items: [...describeAccepted(runs, hunts), ...stale.map(describeStale)] },
    { heading: 'Releases', items: runs.map((run) => `${run.release}: ${describeRun(run)}`) },
    { heading: 'Hunts', items: hunts.map((hunt) => `${hunt.name}: ${describeHunt(hunt)}`) },
  ];
  return { title, sections: sections.filter(({ items }) => items.length > 0) };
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
    ...verdicts.map(describeVerdictChange),
    ...(added.length > 0 ? [`new checks: ${added.join(', ')}`] : []),
    ...(notSelected.length > 0 ? [`not run tonight: ${notSelected.join(', ')}`] : []),
  ];
  return (changes.length > 0 ? changes : ['nothing']).map(
    (change) => `${release}, since ${lastGreen.night}: ${change}`,
  );
}

/** No other section gives the reason for a known issue or a skip. */
function describeVerdictChange({ id, before, after, message }: VerdictChange): string {
  const reason = after === 'known' || after === 'skipped' ? `: ${firstLine(message)}` : '';
  return `${id} ${before} → ${after}${reason}`;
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

function describeRun({ results, exitCode: code, outcome, accepted }: JudgedRun): string {
  if (!results) return `no results; ${describeEnding(code)}`;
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
  if (!findings) return `no readable findings.json; ${describeEnding(code)}`;
  return [
    ...findings.hunts.map(({ foundOn, seed }) => `${foundOn}, seed ${seed}`),
    describeProgress(findings),
    ...(outcome === exitCode.ok ? [] : [describeEnding(code)]),
    ...findings.hunts.flatMap(({ errors }) => errors.map(firstLine)),
    ...whyUnearned(findings),
  ].join('; ');
}
