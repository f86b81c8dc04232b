import { createHash, randomInt } from 'node:crypto';
import { createRequire } from 'node:module';
import { resolve } from 'node:path';
import type { Settings } from '../config/schema.js';
import { eligibility } from '../fixtures/needs.js';
import type { Testbed } from '../fixtures/testbed.js';
import { messageOf } from '../record/exit.js';
import { writeResults } from '../record/results-file.js';
import type { CheckResult, Results, RunHeader } from '../record/results.js';
import type { RunProgress } from '../report/progress.js';
import { writeReports } from '../report/write-reports.js';
import { type Selected, idsOf } from '../scenario/select.js';
import { againFlags } from './again.js';
import { catchStrayErrors } from './interruption.js';
import { type Stage, perform, recordNotRun } from './perform.js';
import { describeCluster, unhealthyBefore } from './preflight.js';
import { RunFolder } from './run-folder.js';
import type { Run } from './run.js';
import { type Job, schedule } from './scheduler.js';
import { setUp, tearDown } from './set-up.js';
import { type Site, newRunId } from './site.js';
import { Tally } from './tally.js';

export interface LiveOptions {
  settings: Settings;
  signal: AbortSignal;
  progress: RunProgress;
  configFile?: string;
  /** Runs once the cluster is ready, before any scenario. */
  prepare?: (testbed: Testbed) => Promise<void>;
}

type Turn = Job & { selected: Selected; repeat: number };

/** Leaves room under the kubelet's default of 110 for the cluster's own pods. */
const podsPerNode = 50;
const dayMs = 86_400_000;

/** Runs scenarios on a cluster. */
export class LiveRun implements Run {
  readonly folder: RunFolder;
  private readonly startedAt = new Date();
  private readonly runId = newRunId();
  private readonly name = `${this.startedAt.toISOString().replace(/[-:]|\..*/g, '')}-${this.runId}`;
  private readonly errors: string[] = [];
  private readonly decided = new Map<string, { known: Promise<void>; announce: () => void }>();
  private strayErrors: string[] = [];
  private site!: Site;
  private tally!: Tally;
  private scenariosEnded!: Promise<unknown>;
  private setUpMs = 0;

  constructor(private readonly options: LiveOptions) {
    this.folder = new RunFolder(options.settings.out ?? `podlife-runs/${this.name}`);
  }

  async start(selection: Selected[]): Promise<void> {
    const { settings, signal, progress, prepare } = this.options;
    this.strayErrors = catchStrayErrors();
    this.folder.claim();
    this.site = await setUp(settings, this.runId, this.options).catch((error: unknown) => {
      this.folder.release();
      throw error;
    });
    let header: RunHeader;
    try {
      header = await this.header();
      await prepare?.(this.site.testbed);
    } catch (error) {
      await tearDown(this.site, progress);
      this.folder.release();
      throw error;
    }
    this.setUpMs = this.elapsedMs();
    this.tally = new Tally(header, selection);
    // Should podlife be killed, `judge` can make results from this and the records.
    writeResults(this.folder.path, this.tally.results({ durationMs: this.setUpMs, interrupted: true, errors: [] }));

    for (const id of idsOf(selection)) {
      let announce = (): void => undefined;
      this.decided.set(id, { known: new Promise((resolve) => (announce = resolve)), announce });
    }
    const stage = {
      testbed: this.site.testbed,
      folder: this.folder,
      judge: this.tally.judge,
      seed: header.seed,
      signal,
    };
    this.scenariosEnded = this.runScenarios(stage, selection).catch((error: unknown) =>
      this.errors.push(messageOf(error)),
    );
  }

  async resultOf(id: string): Promise<CheckResult> {
    await Promise.race([this.decided.get(id)?.known, this.scenariosEnded]);
    return this.tally.resultOf(id);
  }

  async finish(): Promise<Results> {
    const { signal, progress } = this.options;
    await this.scenariosEnded;
    progress.running([], 0, 0);
    const scenariosEndedMs = this.elapsedMs();
    const results = (): Results => {
      this.errors.push(...this.strayErrors.splice(0));
      const { userCPUTime, systemCPUTime, maxRSS } = process.resourceUsage();
      const cost = {
        setUpMs: this.setUpMs,
        tearDownMs: this.elapsedMs() - scenariosEndedMs,
        cpuMs: Math.round((userCPUTime + systemCPUTime) / 1000),
        peakMemoryMb: Math.round(maxRSS / 1024),
        apiRequests: this.site.testbed.kube.transport.requestCount,
      };
      return this.tally.results({
        durationMs: this.elapsedMs(),
        interrupted: signal.aborted,
        errors: [...this.errors],
        cost,
      });
    };
    try {
      // Before the tear-down too, which may be cut short.
      writeReports(this.folder.path, results());
    } finally {
      this.errors.push(...(await tearDown(this.site, progress)));
    }
    const final = results();
    writeReports(this.folder.path, final);
    return final;
  }

  private async runScenarios(stage: Stage, selection: Selected[]): Promise<void> {
    const { settings, progress, signal } = this.options;
    const repeats = Array.from({ length: settings.repeat }, (_, index) => index + 1);
    const turns: Turn[] = [];
    for (const selected of selection) {
      const eligible = await eligibility(stage.testbed, selected.scenario).catch((error: unknown) => ({
        error: messageOf(error),
      }));
      if ('nodes' in eligible) {
        turns.push(
          ...repeats.map((repeat) => ({ ...selected.scenario.traits, nodes: eligible.nodes, selected, repeat })),
        );
        continue;
      }
      const ending =
        'lack' in eligible
          ? ({ outcome: 'skipped', message: eligible.lack } as const)
          : ({ outcome: 'error', message: eligible.error } as const);
      for (const repeat of repeats) this.tally.add(selected, recordNotRun(stage, selected, repeat, ending));
      this.announce(selected);
    }

    const [unfinished, running] = [new Set(turns), new Set<Turn>()];
    const label = ({ selected, repeat }: Turn): string =>
      `${selected.scenario.title}${settings.repeat > 1 ? ` (${repeat})` : ''}`;
    const show = (): void => progress.running([...running].map(label), turns.length - unfinished.size, turns.length);
    // On anyone's own cluster, nodes are disrupted one at a time.
    const limits = {
      concurrency: settings.concurrency,
      podsPerNode,
      disruptAlone: !this.site.own || !stage.testbed.target.bystander,
    };
    await schedule(turns, limits, signal, async (turn, node) => {
      running.add(turn);
      show();
      await this.takeTurn(stage, turn, node).catch((error: unknown) =>
        this.errors.push(`${turn.selected.scenario.title}: ${messageOf(error)}`),
      );
      running.delete(turn);
      unfinished.delete(turn);
      show();
      if (![...unfinished].some(({ selected }) => selected === turn.selected)) this.announce(turn.selected);
    });
  }

  /** Only an inconclusive attempt is followed by another, and every one is kept. */
  private async takeTurn(stage: Stage, { selected, repeat }: Turn, node: string): Promise<void> {
    const { testbed, signal } = stage;
    const lost = (): string | undefined =>
      selected.scenario.traits.disrupts.length > 0 || node === testbed.lostNode ? testbed.lostNode : undefined;
    if (lost()) {
      this.tally.add(
        selected,
        recordNotRun(stage, selected, repeat, {
          outcome: 'error',
          message: `Not run: ${lost() ?? ''} did not come back from an earlier disruption.`,
        }),
      );
      return;
    }
    for (let tries = 1; ; tries++) {
      const { judged, ending } = await perform(stage, selected, { repeat, try: tries, node });
      this.tally.add(selected, judged);
      const undecided = judged.find(({ verdict }) => verdict === 'inconclusive');
      // An error is more often lasting than a stall is, and can take minutes to recur.
      const mostTries = ending.outcome === 'completed' ? 3 : 2;
      if (!undecided || tries >= mostTries || signal.aborted || lost()) return;
      this.options.progress.say(`Trying "${selected.scenario.title}" again: ${undecided.message}`);
    }
  }

  private announce(selected: Selected): void {
    for (const result of this.tally.resultsOf(selected)) {
      if (!this.options.signal.aborted) this.options.progress.checked(result);
      this.decided.get(result.id)?.announce();
    }
  }

  private elapsedMs(): number {
    return Date.now() - this.startedAt.getTime();
  }

  private async header(): Promise<RunHeader> {
    const { settings, configFile } = this.options;
    const { only, skip, repeat, strict, require, knownIssues, suite } = settings;
    const [index, total] = settings.shard?.split('/').map(Number) ?? [];
    // Shards are known for one run by their seed, so without one they take the day's.
    const seed = settings.seed ?? (total ? Math.floor(this.startedAt.getTime() / dayMs) : randomInt(10_000));
    const group = createHash('sha256')
      .update(JSON.stringify([only, skip, repeat, this.site.version]))
      .digest('hex')
      .slice(0, 12);
    return {
      formatVersion: 1,
      runId: this.name,
      podlifeVersion: (createRequire(import.meta.url)('podlife/package.json') as { version: string }).version,
      startedAt: this.startedAt.toISOString(),
      seed,
      repeat,
      shard: index && total ? { index, total, group } : undefined,
      cluster: await describeCluster(this.site),
      judging: {
        strict,
        require,
        knownIssues,
        suites: suite.map((file) => resolve(file)),
        againFlags: againFlags(settings, seed, configFile),
      },
      unhealthyBefore: await unhealthyBefore(this.site),
    };
  }
}
