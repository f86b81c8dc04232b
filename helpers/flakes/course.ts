import { cumsum } from 'd3-array';
import type { Line, Stage } from './lineage.js';
import type { AttemptVerdict } from './run.js';
import { type Stretch, burstOf, spellsOf } from './spells.js';
import { type Counts, type State, noCounts, outcomeOf, sampleOf, stateOf, sumCounts } from './state.js';
import { type Sample, fisher } from './statistics.js';
import type { RunSummary } from './timeline.js';

export interface Spell extends Sample {
  /** What the test was in it. */
  state: Stretch['state'];
  /** Its first and last runs with a failure. */
  since: RunSummary;
  until: RunSummary;
  /** The first run after it, once it is over. */
  mendedOn?: RunSummary;
  /** It ended without being mended: from this run on, a later release, runtime or image has a known issue instead. */
  knownOn?: RunSummary;
  /** How many runs passed before it, on the release, runtime or image on which it began. */
  passedBefore: number;
  /** Where none did: how many runs there neither passed nor failed before it, and what they were. */
  undecidedBefore?: Pick<Streak, 'runs' | 'outcomes'>;
  /** It is over, and the test has not failed since in this entry's runs. */
  mended: boolean;
}

export interface Standing {
  state: State;
  since?: RunSummary;
  spell?: Spell;
  lapse?: Omit<Streak, 'first' | 'last'> & { since?: RunSummary; until?: RunSummary };
}

/** One test's outcomes along a line. An upgrade does not end a history: what broke on one release is mended on the next. */
export class Course {
  private readonly runs: RunSummary[];
  /** Without the attempts that an interrupt cut short. */
  private readonly withTrials: Counts[];
  /** The same with the trials emptied: they are not in the order of time, so they neither begin nor end a spell. */
  private readonly counts: Counts[];
  private readonly starts: number[];
  private readonly spells: Stretch[];
  private readonly line: Line;

  /** `parts` are the stages of the line that ran the test, each with a cell for each of its runs. */
  constructor(parts: { stage: Stage; finished: Counts[] }[]) {
    this.line = parts.map(({ stage }) => stage);
    this.runs = this.line.flatMap(({ timeline }) => timeline.runs);
    this.withTrials = parts.flatMap(({ finished }) => finished);
    this.counts = parts.flatMap(({ stage, finished }) =>
      finished.map((cell, at) => (at < stage.trials ? noCounts() : cell)),
    );
    this.starts = [0, ...cumsum(parts, ({ finished }) => finished.length)];
    this.spells = spellsOf(this.counts, this.starts);
  }

  standingOn(stage: Stage): Standing {
    const byRate = this.standingByRate(stage);
    // The passes of a test that has stopped passing no longer say what it is. One that was broken stays so.
    const streak = stage === this.line.at(-1) && byRate.state !== 'broken' ? lapseOf(this.counts) : undefined;
    if (!streak) return byRate;
    const { first, last, ...rest } = streak;
    const lapse = { ...rest, since: this.runs[first], until: this.runs[last] };
    if (!lapse.stoppedPassing) return { ...byRate, lapse };
    const since = this.runs[Math.max(first, this.rangeOf(stage)[0])];
    return { state: lapse.outcomes.includes('known') ? 'known' : 'untested', since, lapse };
  }

  /** The failures that a date explains and a release does not: those that began or ended between two upgrades. */
  datedSpells(): { since: string; until: string }[] {
    const stretches = this.spells.length > 0 ? this.spells : this.line.flatMap((stage) => this.burstOn(stage));
    return stretches.flatMap(({ first, last }) => {
      const stageEnd = this.starts.find((start) => start > last);
      const [before, after] = [this.counts.slice(this.stageStart(first), first), this.counts.slice(last + 1, stageEnd)];
      // A run that was `known` did not have this failure either. One that could not tell may have had it.
      const isDated = before.some(({ pass, known }) => pass + known > 0) || after.some(({ pass }) => pass > 0);
      const [since, until] = [this.runs[first]?.startedAt, this.runs[last]?.startedAt];
      return since && until && isDated ? [{ since, until }] : [];
    });
  }

  private burstOn(stage: Stage): Pick<Stretch, 'first' | 'last'>[] {
    const [from, to] = this.rangeOf(stage);
    const burst = burstOf(this.counts.slice(from, to));
    return burst ? [{ first: from + burst.first, last: from + burst.last }] : [];
  }

  private standingByRate(stage: Stage): Standing {
    const [from, to] = this.rangeOf(stage);
    const counts = this.withTrials.slice(from, to);
    const failureFrom = (position: number): RunSummary | undefined =>
      this.runs[this.counts.findIndex(({ fail }, at) => fail > 0 && at >= Math.max(position, from) && at < to)];
    const { state, since } = stateOf(counts);
    const own = { state, since: since === undefined ? undefined : this.runs[from + since] };
    const stretch = this.spells.findLast(({ first, last, mendedAt = last }) => first < to && mendedAt >= from);
    if (!stretch || !own.since) return own;

    const relapse = failureFrom(stretch.last + 1);
    const spell = this.describe(stretch, stretch.mendedAt !== undefined && !relapse);
    if (spell?.mended) return { state: 'steady', since: spell.mendedOn, spell };
    if (spell?.knownOn) return { state: 'known', since: spell.knownOn, spell };
    if (spell?.mendedOn && state !== 'broken') return { state: 'flaky', since: relapse, spell };
    // The passes of earlier releases can show a break where this one's alone are too few.
    const endsFailing = counts.findLast(({ pass, fail }) => pass + fail > 0)?.pass === 0;
    if (stretch.state === 'broken' && endsFailing && state === 'flaky')
      return { state: 'broken', since: failureFrom(stretch.first), spell };
    return { ...own, spell };
  }

  private describe({ state, first, last, mendedAt }: Stretch, mended: boolean): Spell | undefined {
    const [since, until] = [this.runs[first], this.runs[last]];
    if (!since || !until) return undefined;
    const before = this.counts.slice(this.stageStart(first), first);
    const outcomes = before.flatMap((cell) => outcomeOf(cell) ?? []);
    const wasUndecided = outcomes.length > 0 && before.every(({ pass, fail }) => pass + fail === 0);
    return {
      state,
      since,
      until,
      mendedOn: mendedAt === undefined ? undefined : this.runs[mendedAt],
      knownOn: mendedAt === undefined ? this.knownAfter(last) : undefined,
      ...sampleOf(sumCounts(this.counts.slice(first, mendedAt === undefined ? undefined : last + 1))),
      passedBefore: before.filter(({ pass }) => pass > 0).length,
      undecidedBefore: wasUndecided ? { runs: outcomes.length, outcomes: [...new Set(outcomes)] } : undefined,
      mended,
    };
  }

  /** The first `known` run of the stages after this position's, if those never fail, and hardly pass. */
  private knownAfter(position: number): RunSummary | undefined {
    const from = this.starts.find((start) => start > position) ?? this.counts.length;
    const later = this.counts.slice(from);
    const known = later.flatMap((cell, at) => (cell.known > 0 ? from + at : []));
    const passes = later.filter(({ pass }) => pass > 0);
    if (known.length < leastRuns || passes.length >= leastRuns || later.some(({ fail }) => fail > 0)) return undefined;
    return this.runs[known[0] ?? from];
  }

  private rangeOf(stage: Stage): [from: number, to: number] {
    const index = this.line.indexOf(stage);
    return [this.starts[index] ?? 0, this.starts[index + 1] ?? 0];
  }

  private stageStart(position: number): number {
    return this.starts.findLast((start) => start <= position) ?? 0;
  }
}

/** A test's latest runs, where it once passed and now neither passes nor fails. No rate shows that. */
export interface Streak {
  /** It is too long to be a bad night, or a race that a known issue describes. */
  stoppedPassing: boolean;
  runs: number;
  /** What it has been in those runs, latest first. */
  outcomes: AttemptVerdict[];
  /** The positions of the first and the last of them. */
  first: number;
  last: number;
}

const leastRuns = 3;
const level = 0.01;

function lapseOf(counts: Counts[]): Streak | undefined {
  const lastDecided = counts.findLastIndex(({ pass, fail }) => pass + fail > 0);
  const streak = counts.slice(lastDecided + 1).flatMap((cell, index) => {
    const outcome = outcomeOf(cell);
    return outcome ? [{ outcome, position: lastDecided + 1 + index }] : [];
  });
  const [first, last] = [streak[0], streak.at(-1)];
  if (!first || !last || !counts.some(({ pass }) => pass > 0)) return undefined;

  const firstPass = counts.findIndex(({ pass }) => pass > 0);
  const past = counts.slice(firstPass, lastDecided + 1).filter((cell) => outcomeOf(cell));
  const gaps = past.filter(({ pass, fail }) => pass + fail === 0).length;
  const { p } = fisher({ failures: streak.length, runs: streak.length }, { failures: gaps, runs: past.length });
  return {
    stoppedPassing: streak.length >= leastRuns && (gaps === 0 || p <= level),
    runs: streak.length,
    outcomes: [...new Set(streak.map(({ outcome }) => outcome).reverse())],
    first: first.position,
    last: last.position,
  };
}
