/** What a reader must not have to find in the table. Every format opens with it. */
import type { Contrast } from '../../flakes/contrasts.js';
import type { FlakeSummary } from '../../flakes/summary.js';
import type { SideChange, TestSummary } from '../../flakes/test-summary.js';
import * as words from './words.js';

/** All of it is plain text. */
export interface Finding {
  /** The test that it is about, with which the sentence begins. */
  id?: string;
  text: string;
  /** What the test said. */
  reason?: string;
}

export interface FindingSection {
  heading: string;
  findings: Finding[];
}

const kinds: SideChange['kind'][] = ['broken', 'other', 'mended'];

export function findingsOf(summary: FlakeSummary): FindingSection[] {
  const { tests, by, contrasts = [] } = summary;
  const name = (group: string): string => (by === 'release' ? group.replace(/^v(?=\d)/, '') : group);
  const about = ({ id, group }: TestSummary, text: string, reason?: string): Finding => ({
    id,
    text: group === undefined ? text : `on ${name(group)}: ${text}`,
    reason,
  });
  const changed = kinds.flatMap((kind) =>
    tests.flatMap((test) => {
      const change = test.verdictChange;
      return change?.kind === kind ? [about(test, describeChange(test, change), change.reason?.message)] : [];
    }),
  );
  const stopped = tests
    .filter(({ lapse }) => lapse?.stoppedPassing)
    .map((test) => about(test, `has stopped passing: ${words.formatLapse(test)}`, test.lapse?.reason?.message));
  return [
    { heading: 'What differs between the clusters', findings: clusterFindings(summary) },
    { heading: 'Verdicts that changed', findings: changed },
    {
      heading: `Failures that depend on the ${by ?? ''}`,
      findings: contrasts.map((contrast) => ({ id: contrast.id, text: describeContrast(contrast, name) })),
    },
    { heading: 'Stopped passing', findings: stopped },
    {
      heading: 'Times that changed',
      findings: tests.flatMap((test) => words.stepsOf(test).map((step) => about(test, step))),
    },
  ].filter(({ findings }) => findings.length > 0);
}

export function findingLines(findings: Finding[]): string[] {
  return findings.map(({ id = '', text, reason }) => words.withReason(words.oneLine(`${id} ${text}`), reason));
}

function clusterFindings({ clusterDifferences }: FlakeSummary): Finding[] {
  if (clusterDifferences?.length === 0) return [{ text: 'Nothing that both sides recorded.' }];
  return (clusterDifferences ?? []).map(({ what, before, after }) => ({ text: `${what}: ${before} → ${after}` }));
}

function describeChange(test: TestSummary, { attemptsBefore, attemptsAfter }: SideChange): string {
  const [was, now] = [words.formatCounts(attemptsBefore), words.formatCounts(attemptsAfter)];
  const oneEach = [was, now].every((counts) => /^1 \w+$/.test(counts));
  return words.formatVerdictChange(test) + (oneEach ? '' : ` (was ${was}; now ${now})`);
}

function describeContrast({ failing, others, significant }: Contrast, name: (group: string) => string): string {
  const where = new Intl.ListFormat('en-GB').format(failing.groups.map(name));
  const counts = `${failing.failures} of ${failing.runs}, against ${others.failures} of ${others.runs}`;
  const doubt = significant ? '' : ' (too few to rule out chance)';
  return `fails ${others.failures === 0 ? 'only' : 'more often'} on ${where}: ${counts}${doubt}`;
}
