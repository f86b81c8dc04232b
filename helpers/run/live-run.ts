import type { Settings } from '../config/schema.js';
import type { Testbed } from '../fixtures/testbed.js';
import { messageOf } from '../history/exit.js';
import { writeResults } from '../history/results-file.js';
import type { CheckResult, Results, RunHeader } from '../history/results.js';
import { runsFolder, timeStamp } from '../history/run-name.js';
import type { RunProgress } from '../report/progress.js';
import { writeReports } from '../report/write-reports.js';
import { type Selected, idsOf } from '../scenario/select.js';
import { catchStrayErrors } from './interruption.js';
import { RunFolder } from './run-folder.js';
import { describeRun } from './run-header.js';
import type { Run } from './run.js';
import { setUp, tearDown } from './set-up.js';
import { type Site, newRunId } from './site.js';
import { Tally } from './tally.js';
import { runScenarios } from './turns.js';

export interface LiveOptions {
  settings: Settings;
  signal: AbortSignal;
  progress: RunProgress;
  configFile?: string;
  /** Runs once the cluster is ready, before any scenario. */
  prepare?: (testbed: Testbed) => Promise<void>;
}

/** Runs scenarios on a cluster. */
export class LiveRun implements Run {
  readonly folder: RunFolder;
  private readonly startedAt = new Date();
  private readonly runId = newRunId();
  private readonly name = `${timeStamp(this.startedAt)}-${this.runId}`;
  private readonly errors: string[] = [];
  private readonly decided = new Map<string, { known: Promise<void>; announce: () => void }>();
  private strayErrors: string[] = [];
  private site!: Site;
  private tally!: Tally;
  private scenariosEnded!: Promise<unknown>;
  private setUpMs = 0;

  constructor(private readonly options: LiveOptions) {
    this.folder = new RunFolder(options.settings.out ?? `${runsFolder}/${this.name}`);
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
      header = await describeRun(this.site, this.name, this.startedAt, this.options.configFile);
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
    this.scenariosEnded = runScenarios(stage, selection, {
      tally: this.tally,
      progress,
      errors: this.errors,
      decided: (selected) => this.announce(selected),
    }).catch((error: unknown) => this.errors.push(messageOf(error)));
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

  private announce(selected: Selected): void {
    for (const result of this.tally.resultsOf(selected)) {
      if (!this.options.signal.aborted) this.options.progress.checked(result);
      this.decided.get(result.id)?.announce();
    }
  }

  private elapsedMs(): number {
    return Date.now() - this.startedAt.getTime();
  }
}
