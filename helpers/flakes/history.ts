import { Causes } from './causes.js';
import { FactValues } from './cluster-facts.js';
import type { LeftOut } from './discover.js';
import { type Dimension, type Run, type RunFacts, type TestCase, outcomes } from './run.js';

/** Numbers, each with the index of the run that it came from, at eight bytes a pair. */
export class Series {
  private runs = new Uint32Array(4);
  private values = new Float32Array(4);
  private length = 0;

  add(run: number, value: number): void {
    if (this.length === this.values.length) this.grow();
    this.runs[this.length] = run;
    this.values[this.length++] = value;
  }

  forEach(visit: (run: number, value: number) => void): void {
    for (let index = 0; index < this.length; index++) visit(this.runs[index] ?? 0, this.values[index] ?? 0);
  }

  private grow(): void {
    const capacity = Math.ceil(this.length * 1.5);
    const [runs, values] = [new Uint32Array(capacity), new Float32Array(capacity)];
    runs.set(this.runs);
    values.set(this.values);
    [this.runs, this.values] = [runs, values];
  }
}

/** All that is kept of one test. Each series is keyed by an index into `History.runs`. */
export interface Tally {
  id: string;
  suite: string;
  testsuite?: string;
  /** Its release, runtime or image, when the history is split. */
  group?: string;
  /** An index into `outcomes` for each attempt. */
  outcomes: Series;
  durations: Series;
  measures: Map<string, Series>;
  causes: Causes;
}

/** What tells one test from another, whatever it ran on. */
export type TestName = Pick<Tally, 'id' | 'suite' | 'testsuite'>;

/** The group of the runs that did not record a release, runtime or image. */
export const unknownGroup = 'unknown';

export class History {
  /** In the order read, a shard an entry. */
  readonly runs: RunFacts[] = [];
  readonly tallies = new Map<string, Tally>();
  readonly keys = new Set<string>();
  readonly leftOut: LeftOut[] = [];
  readonly notes: string[] = [];
  readonly clusters = new FactValues();
  duplicates = 0;
  private readonly clustersByGroup = new Map<string | undefined, FactValues>();
  private readonly readers: (() => TestCase[])[] = [];

  constructor(readonly by?: Dimension) {}

  /** `readAgain` gives the run's cases once more. Without it they stay in memory. */
  add({ cases, cluster, ...read }: Run, readAgain: () => TestCase[] = holding(cases)): void {
    if (this.keys.has(read.key)) {
      this.duplicates++;
      return;
    }
    // A substring keeps its whole file in memory; a clone does not.
    const facts = structuredClone(read);
    this.keys.add(facts.key);
    const run = this.runs.length;
    this.runs.push(facts);
    this.readers.push(readAgain);
    this.clusters.add(cluster);
    this.clustersOf(this.groupOf(facts)).add(cluster);
    for (const testCase of cases) {
      const tally = this.tallyOf(testCase, this.groupOf(facts));
      for (const { verdict, message, durationMs, measures = [] } of testCase.attempts) {
        tally.outcomes.add(run, outcomes.indexOf(verdict));
        if (verdict === 'fail') tally.causes.add(message, facts.path);
        // An attempt that could not tell was cut short, or ran into a deadline.
        if (verdict === 'inconclusive' || verdict === 'skipped') continue;
        if (durationMs !== undefined) tally.durations.add(run, durationMs);
        for (const { name, ms } of measures) {
          if (!tally.measures.has(name)) tally.measures.set(name, new Series());
          tally.measures.get(name)?.add(run, ms);
        }
      }
    }
  }

  casesOf(run: number): TestCase[] {
    return this.readers[run]?.() ?? [];
  }

  clustersOf(group: string | undefined): FactValues {
    const values = this.clustersByGroup.get(group) ?? new FactValues();
    this.clustersByGroup.set(group, values);
    return values;
  }

  /** Each test once, however many groups ran it. */
  testNames(): TestName[] {
    const names = [...this.tallies.values()].map(({ id, suite, testsuite }) => ({ id, suite, testsuite }));
    return [...new Map(names.map((name) => [tallyKey(name), name])).values()];
  }

  interruptedPaths(): string[] {
    return this.runs.filter(({ interrupted }) => interrupted).map(({ path }) => path);
  }

  groupOf(run: RunFacts): string | undefined {
    return this.by && (run[this.by] || unknownGroup);
  }

  private tallyOf({ id, suite, testsuite }: TestCase, group: string | undefined): Tally {
    const known = this.tallies.get(tallyKey({ id, suite, testsuite, group }));
    if (known) return known;
    const tally: Tally = {
      ...structuredClone({ id, suite, testsuite, group }),
      outcomes: new Series(),
      durations: new Series(),
      measures: new Map(),
      causes: new Causes(),
    };
    this.tallies.set(tallyKey(tally), tally);
    return tally;
  }
}

function holding(cases: TestCase[]): () => TestCase[] {
  return () => cases;
}

export function tallyKey({ id, suite, testsuite = '', group = '' }: TestName & Pick<Tally, 'group'>): string {
  return `${group}\0${testsuite}\0${suite}\0${id}`;
}
