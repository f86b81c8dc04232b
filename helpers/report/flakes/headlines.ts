/** What a reader must not have to find in the table. Every format opens with it. */
import { group } from 'd3-array';
import type { ClusterDifference } from '../../flakes/cluster-facts.js';
import type { Contrast } from '../../flakes/contrasts.js';
import type { SharedStep } from '../../flakes/shared-steps.js';
import type { FlakeSummary } from '../../flakes/summary.js';
import type { SideChange, TestSummary } from '../../flakes/test-summary.js';
import type { Upgrade } from '../../flakes/upgrades.js';
import { oneLine } from '../terminal-text.js';
import { plural } from '../wording.js';
import * as words from './words.js';

/** All of it is plain text. */
export interface Headline {
  /** The test that it is about, with which the sentence begins. */
  id?: string;
  text: string;
  /** What the test said. */
  reason?: string;
}

export interface HeadlineSection {
  heading: string;
  headlines: Headline[];
}

/** What a report opens with, above the rates: the nightly job's news. All of it is plain text. */
export interface Lead {
  title: string;
  sections: { heading: string; items: string[] }[];
}

/** How a sentence names a release, runtime or image. */
type Namer = (group: string) => string;

const kinds: SideChange['kind'][] = ['broken', 'other', 'mended'];
const andList = new Intl.ListFormat('en-GB');

export function headlinesOf(summary: FlakeSummary): HeadlineSection[] {
  const { tests, by, contrasts = [], upgrades = [], machineSteps } = summary;
  const name: Namer = (group) => (by === 'release' ? group.replace(/^v(?=\d)/, '') : group);
  const about = ({ id, group }: TestSummary, text: string, reason?: string): Headline => ({
    id,
    text: group === undefined ? text : `on ${name(group)}: ${text}`,
    reason,
  });
  const regressed = tests.filter(({ change }) => change === 'regressed');
  const changed = worstChangeFirst(tests.map((test) => ({ test, change: test.verdictChange })));
  const stopped = tests.filter((test) => test.lapse?.stoppedPassing && !stoppedAtUpgrade(test));
  const steps = tests.flatMap((test) =>
    words.stepsOf(test, ({ across }) => across !== 'upgrade').map((step) => about(test, step)),
  );
  return [
    { heading: 'What differs between the clusters', headlines: clusterHeadlines(summary) },
    {
      heading: 'Rates that regressed',
      headlines: regressed.map((test) =>
        about(test, `failed ${test.failures}/${test.runs}: ${words.formatChange(test)}`),
      ),
    },
    {
      heading: 'Verdicts that changed',
      headlines: changed.map(({ test, change }) => about(test, describeChange(change), change.reason?.message)),
    },
    ...upgrades.map((upgrade) => upgradeSection(upgrade, summary, name)),
    {
      heading: `Failures that depend on the ${by ?? ''}`,
      headlines: contrasts.map((contrast) => ({ id: contrast.id, text: describeContrast(contrast, name) })),
    },
    { heading: 'Began to fail', headlines: onsets(tests, name) },
    {
      heading: 'Stopped passing',
      headlines: stopped.map((test) =>
        about(test, `has stopped passing: ${words.formatLapse(test)}`, test.lapse?.reason?.message),
      ),
    },
    { heading: 'Mended', headlines: mendings(tests, name) },
    {
      heading: 'Times that changed',
      headlines: [
        ...machineSteps.filter(({ across }) => across !== 'upgrade').map((step) => describeMachine(step, name)),
        ...steps,
      ],
    },
  ].filter(({ headlines }) => headlines.length > 0);
}

export function headlineLines(headlines: Headline[]): string[] {
  return headlines.map(({ id = '', text, reason }) => words.withReason(oneLine(`${id} ${text}`), reason));
}

function clusterHeadlines({ clusterDifferences }: FlakeSummary): Headline[] {
  if (clusterDifferences?.length === 0) return [{ text: 'Nothing that both sides recorded.' }];
  return (clusterDifferences ?? []).map((difference) => ({ text: describeFact(difference) }));
}

function describeFact({ what, before, after }: ClusterDifference): string {
  return `${what}: ${before} → ${after}`;
}

/** The latest upgrade has a section even if it changed nothing, since that is an answer too. */
function upgradeSection(upgrade: Upgrade, summary: FlakeSummary, name: Namer): HeadlineSection {
  const { before, after, since, pace, timesCompared } = upgrade;
  const differing = summary.tests.flatMap((test) => {
    const difference = test.group === after && test.differences?.find(({ from }) => from === before);
    return difference ? [{ id: test.id, change: difference.verdictChange, times: difference.times }] : [];
  });
  const shared = summary.machineSteps.filter((step) => step.across === 'upgrade' && step.since.group === after);
  const changes: Headline[] = [
    ...worstChangeFirst(differing).map(({ id, change }) => ({
      id,
      text: describeChange(change),
      reason: change.reason?.message,
    })),
    ...shared.map((step) => describeMachine(step, name)),
    ...(pace ? [{ text: `Most tests are ${pace.factor > 1 ? 'slower' : 'faster'}: ${describePace(pace)}` }] : []),
    ...differing.flatMap(({ id, times }) => times.map((time) => ({ id, text: words.formatMove(time.name, time) }))),
  ];
  const pair = `${name(before)} to ${name(after)}`;
  if (!since) return { heading: `What differs from ${pair}, which run side by side`, headlines: changes };

  const isLatest = !summary.groups.find((group) => group.name === after)?.replacedBy;
  const partsRates = summary.contrasts?.some(
    ({ failing: { groups } }) => groups.includes(before) !== groups.includes(after),
  );
  const others = upgrade.clusterDifferences.filter((fact) => fact.before !== before || fact.after !== after);
  const remarks = [
    changes.length === 0 &&
      !partsRates &&
      `No ${timesCompared ? 'verdict or time' : 'verdict'} changed with it and stayed so.`,
    !timesCompared && 'The runs are too few to tell whether a time rose.',
    others.length > 0 && `The clusters also differ in ${others.map(describeFact).join('; ')}`,
  ].flatMap((text) => (text ? [{ text }] : []));
  return {
    heading: `What changed from ${pair}, on ${words.formatTime(since.startedAt)}`,
    headlines: changes.length > 0 || isLatest ? [...changes, ...remarks] : [],
  };
}

/** If so, the upgrade's own section already names the test. */
function stoppedAtUpgrade({ differences = [] }: TestSummary): boolean {
  return differences.some(
    ({ sideBySide, verdictChange }) =>
      !sideBySide && verdictChange?.kind === 'broken' && !['fail', 'flaky'].includes(verdictChange.after),
  );
}

function worstChangeFirst<Item extends { change?: SideChange }>(items: Item[]): (Item & { change: SideChange })[] {
  return kinds.flatMap((kind) =>
    items.flatMap((item) => (item.change?.kind === kind ? [{ ...item, change: item.change }] : [])),
  );
}

function describeChange({ before, after, attemptsBefore, attemptsAfter }: SideChange): string {
  const [was, now] = [words.formatCounts(attemptsBefore), words.formatCounts(attemptsAfter)];
  const oneEach = [was, now].every((counts) => /^1 \w+$/.test(counts));
  return `${before} → ${after}${oneEach ? '' : ` (was ${was}; now ${now})`}`;
}

function describeContrast({ failing, others, during, significant }: Contrast, name: Namer): string {
  const where = andList.format(failing.groups.map(name));
  const when = during ? `, ${describePeriod(during)}` : '';
  const counts = `${failing.failures} of ${failing.runs}, against ${others.failures} of ${others.runs}`;
  const doubt = significant ? '' : ' (too few to rule out chance)';
  return `fails ${others.failures === 0 ? 'only' : 'more often'} on ${where}${when}: ${counts}${doubt}`;
}

function describePeriod({ since, until }: NonNullable<Contrast['during']>): string {
  return since === until
    ? `on ${words.formatTime(since)}`
    : `from ${words.formatTime(since)} to ${words.formatTime(until)}`;
}

/** A spell that spans an upgrade is in the entries of both releases, and is told once. */
function oneForEachSpell(tests: TestSummary[]): TestSummary[] {
  const keyOf = ({ id, spell }: TestSummary): string => [id, spell?.since.path, spell?.since.startedAt].join('\0');
  const bySpell = group(tests, keyOf);
  return [...bySpell.values()].flatMap((own) => own.find((test) => test.group === test.spell?.since.group) ?? []);
}

function onsets(tests: TestSummary[], name: Namer): Headline[] {
  return oneForEachSpell(tests).flatMap(({ id, spell, saidThen }) => {
    if (!spell || spell.mendedOn || spell.knownOn || (spell.passedBefore === 0 && !spell.undecidedBefore)) return [];
    const { state, since, passedBefore, undecidedBefore, failures, runs } = spell;
    const where = since.group === undefined ? '' : ` on ${name(since.group)}`;
    const began = `${state === 'broken' && !undecidedBefore ? 'broke' : 'began to fail'} on ${words.formatTime(since.startedAt)}`;
    const before = undecidedBefore
      ? `being ${undecidedBefore.outcomes.join(' or ')} in ${plural(undecidedBefore.runs, 'run')}`
      : `passing in ${plural(passedBefore, 'run')}`;
    const text = `${began}, after ${before}${where}: ${failures} of ${runs} failed since`;
    return [{ id, text, reason: saidThen?.message }];
  });
}

function mendings(tests: TestSummary[], name: Namer): Headline[] {
  const failsAgain = new Set(tests.filter(({ spell }) => spell?.mendedOn && !spell.mended).map(({ id }) => id));
  return oneForEachSpell(tests)
    .filter(({ spell }) => spell?.mendedOn)
    .map((test) => ({
      id: test.id,
      text: `was ${words.formatMending(test, name)}${failsAgain.has(test.id) ? ', but has failed since' : ''}`,
    }));
}

function describeMachine(step: SharedStep, name: Namer): Headline {
  const { factor, across, onlyOn } = step;
  const where = onlyOn ? ` on ${andList.format(onlyOn.map(name))}` : '';
  // Times alone cannot tell a slower machine from a slower release that came on the same night.
  const subject = (across ?? onlyOn) ? `The machine, or the whole cluster${where},` : 'The machine';
  return {
    text: `${subject} got ${factor > 1 ? 'slower' : 'faster'} ${words.formatWhen(step)}: ${describePace(step)}`,
  };
}

function describePace({ factor, moved, durations }: NonNullable<Upgrade['pace']>): string {
  const size = `${Math.round(Math.abs(factor - 1) * 100)}%`;
  return `${moved} of ${durations} durations ${factor > 1 ? 'rose' : 'fell'}, typically by ${size}`;
}
