/** What the summary, junit.xml and report.html say alike. */
import { group, rollups } from 'd3-array';
import { type Attempt, type CheckResult, type Results, type Verdict, verdicts } from '../history/results.js';
import { formatSeconds } from '../support/duration.js';

export const attentionVerdicts: readonly Verdict[] = ['fail', 'flaky', 'inconclusive'];

export const brokenVerdicts: readonly Verdict[] = ['fail', 'flaky', 'known'];

export const knownMeaning =
  'Known means that the guarantee was seen broken, in just the way that a known-issues entry describes: an open upstream bug, a guarantee newer than this release, or an entry of your own. It fails a run only with --strict.';

export const interruptedNotice = 'The run was interrupted, so these results are incomplete.';

export function areaOf({ id }: Pick<CheckResult, 'id'>): string {
  return id.split('.', 1).join('');
}

/** The API server's release and, where they differ from it, those of the kubelets, or of this node's. */
export function releaseOf({ cluster }: Pick<Results, 'cluster'>, node?: string): string {
  const nodes = cluster.nodes.filter(({ name }) => name === (node ?? name));
  // A vendor's suffix can differ between the API server and a kubelet of one release.
  const bare = (version: string): string => version.replace(/^v|[-+].*/g, '');
  const kubelets = [...new Set(nodes.map(({ kubeletVersion }) => bare(kubeletVersion)))].filter(Boolean);
  const release = `Kubernetes ${cluster.kubernetesVersion.replace(/^v/, '')}`;
  if (kubelets.every((kubelet) => kubelet === bare(cluster.kubernetesVersion))) return release;
  const listed = new Intl.ListFormat('en-GB').format(kubelets.sort());
  return `${release} with ${kubelets.length > 1 ? 'kubelets' : 'kubelet'} ${listed}`;
}

/** Those that need attention for a reason of their own, worst first. */
export function needingAttention(checks: CheckResult[]): CheckResult[] {
  return worstFirst(checks).filter((check) => attentionVerdicts.includes(check.verdict) && !check.lostToBreakdown);
}

/** One line for all the checks that a breakdown cost. */
export function costOfBreakdown({ checks, breakdown }: Pick<Results, 'checks' | 'breakdown'>): string | undefined {
  if (!breakdown) return undefined;
  const lost = checks.filter(({ lostToBreakdown }) => lostToBreakdown);
  const byArea = [...group(lost, areaOf)].map(([area, { length }]) => `${length} in ${area}`);
  return `That left ${lost.length} of ${plural(checks.length, 'check')} inconclusive${lost.length > 0 ? `: ${byArea.join(', ')}` : ''}.`;
}

export function worstFirst(checks: CheckResult[]): CheckResult[] {
  return checks.toSorted((a, b) => verdicts.indexOf(a.verdict) - verdicts.indexOf(b.verdict));
}

export function having(checks: CheckResult[], ...wanted: Verdict[]): CheckResult[] {
  return checks.filter(({ verdict }) => wanted.includes(verdict));
}

/** Worst first, each with its count in `words`, as in "3 pass". */
export function countVerdicts(checks: CheckResult[]): { verdict: Verdict; words: string }[] {
  return verdicts.flatMap((verdict) => {
    const { length } = having(checks, verdict);
    return length > 0 ? { verdict, words: `${length} ${verdict}` } : [];
  });
}

/** "2 new, 1 known". What was never seen is left out. */
export function formatTally(order: readonly string[], seen: (string | undefined)[]): string {
  const counts = order.map((word) => ({ word, count: seen.filter((each) => each === word).length }));
  return counts.flatMap(({ word, count }) => (count > 0 ? `${count} ${word}` : [])).join(', ');
}

/** "61 checks in 4 min 2 s". */
export function describeSize({ checks, durationMs }: Results): string {
  return `${plural(checks.length, 'check')} in ${formatElapsed(durationMs)}`;
}

/** The attempt that a check's verdict and message speak of. */
export function representativeAttempt({ verdict, message, attempts }: CheckResult): Attempt | undefined {
  const alike = attempts.filter((attempt) => attempt.verdict === (verdict === 'flaky' ? 'fail' : verdict));
  return alike.find((attempt) => message.includes(attempt.message)) ?? alike[0] ?? attempts[0];
}

/** The message, led by "3 of 40 attempts failed" where there were several and it does not say so itself. */
export function messageWithRate({ message, attempts }: CheckResult): string {
  const count = (verdict: Verdict): number => attempts.filter((attempt) => attempt.verdict === verdict).length;
  const decided = count('fail') + count('pass');
  if (count('fail') === 0 || decided === 1 || /\d+ of \d+ attempts/.test(message)) return message;
  const undecided = count('inconclusive') > 0 ? ` (and ${count('inconclusive')} could not tell)` : '';
  return `${count('fail')} of ${decided} attempts failed${undecided}.\n${message}`;
}

/** What was seen, why it matters and what upstream knows. */
export function explanation(check: CheckResult): string[] {
  const { verdict, consequence, fixedIn, knownIssue } = check;
  const known = knownIssue && `Known issue: ${knownIssue.reason} ${knownIssue.link ?? ''}`.trimEnd();
  // An inconclusive check saw no breach, so nothing follows from one.
  return [messageWithRate(check), verdict !== 'inconclusive' && consequence, fixedIn, known].flatMap((line) =>
    line ? [line] : [],
  );
}

/** Of "Fixed in 1.23.0: kubernetes/kubernetes#104743", what leads to the fix, the fix's name, and its address. */
export function partsOfFix(fixedIn: string): { lead: string; fix?: { name: string; url: string } } {
  const [, lead = fixedIn, name, repository, number] =
    /^(.*: )(([\w.-]+\/[\w.-]+)#(\d+)|https?:\/\/\S+)$/.exec(fixedIn) ?? [];
  if (name === undefined) return { lead };
  return { lead, fix: { name, url: repository ? `https://github.com/${repository}/issues/${number ?? ''}` : name } };
}

export function notCheckedLines({ notChecked = [] }: CheckResult): string[] {
  return notChecked.map((part) => `Not checked: ${part}`);
}

export function attemptName(attempt: Pick<Attempt, 'repeat' | 'try'>): string {
  return `repeat ${attempt.repeat}, try ${attempt.try}`;
}

export function describeLeftOut(ids: string[] = []): string[] {
  if (ids.length === 0) return [];
  const areas = rollups(
    ids,
    ({ length }) => length,
    (id) => areaOf({ id }),
  );
  return [
    `--quick left out ${plural(ids.length, 'check')}: ${areas.map(([area, count]) => `${count} of ${area}`).join(', ')}. "podlife list" shows them all.`,
  ];
}

export function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

export function formatElapsed(ms: number): string {
  const seconds = Math.round(ms / 1000);
  return seconds < 60 ? formatSeconds(ms) : `${Math.floor(seconds / 60)} min ${seconds % 60} s`;
}
