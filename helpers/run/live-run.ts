import type { Application } from '../config/manifests/application.js';
import type { Settings } from '../config/schema.js';
import { writeResults } from '../history/results-file.js';
import type { CheckResult, Evicted, Results } from '../history/results.js';
import type { Undo, Victim } from '../operations/faults/victim.js';
import type { RunProgress } from '../report/progress.js';
import { writeReports } from '../report/write-reports.js';
import { type Scenario, generalChecksOf } from '../scenario/scenario.js';
import { type Selected, idsOf } from '../scenario/select.js';
import { Refusal, messageOf } from '../support/exit.js';
import { runsFolder, timeStamp } from '../support/run-name.js';
import { Watchdog } from './breakdown/watchdog.js';
import { checkCopy } from './check-copy.js';
import { demandOf } from './demand.js';
import { announceDrains, followUp, planDrains } from './drains.js';
import { victimOf } from './fault.js';
import { catchStrayErrors } from './interruption.js';
import { type Job, type Tested, newRunId } from './open-cluster.js';
import { Repeats } from './repeats.js';
import { RunFolder, pruneRuns } from './run-folder.js';
import { describeApplication, describeRun, ownUsage } from './run-header.js';
import type { Run } from './run.js';
import { setUp, tearDown } from './set-up.js';
import { Tally } from './tally.js';

export interface LiveOptions extends Job {
  settings: Settings;
  progress: RunProgress;
  /** All loaded scenarios. Their general rules also apply to the pods of the selected scenarios. */
  scenarios?: Scenario[];
  /** What `--workload` names. */
  application?: Application;
  /** The ids of the checks that `--quick` leaves out. */
  leftOut?: string[];
  baseline?: Results[];
  /** Injects a fault once the cluster is ready, before any scenario. */
  prepare?: (victim: Victim) => Promise<Undo>;
  /** The name of that fault. */
  fault?: string;
}

/** Runs scenarios on a cluster. */
export class LiveRun implements Run {
  readonly folder: RunFolder;
  private readonly startedAt = new Date();
  private readonly runId = newRunId();
  private readonly name = `${timeStamp(this.startedAt)}-${this.runId}`;
  private readonly errors: string[] = [];
  private readonly noteError = (error: unknown): void => void this.errors.push(messageOf(error));
  private readonly decided = new Map<string, { known: Promise<void>; announce: () => void }>();
  /** Aborts when the run folder cannot be written: a verdict without its record could not be shown. */
  private readonly unwritable = new AbortController();
  private stopped: AbortSignal;
  private watchdog?: Watchdog;
  private strayErrors: string[] = [];
  private tested!: Tested;
  private evicted: Evicted[] = [];
  private tally!: Tally;
  private undoFault?: Undo;
  private scenariosEnded!: Promise<unknown>;
  private setUpMs = 0;

  constructor(private readonly options: LiveOptions) {
    const path = options.settings.out ?? `${runsFolder}/${this.name}`;
    this.folder = new RunFolder(path, (failure) => this.stopFor(failure));
    this.stopped = AbortSignal.any([options.signal, this.unwritable.signal]);
  }

  async start(selection: Selected[]): Promise<void> {
    const { options, folder } = this;
    const { settings, progress, scenarios, application, leftOut, prepare, fault } = options;
    this.strayErrors = catchStrayErrors();
    if (settings.keepRuns !== undefined)
      for (const line of pruneRuns(runsFolder, settings.keepRuns - 1)) progress.say(line);
    folder.claim();
    const job = { ...options, runFolder: folder.path, demand: demandOf(selection, application) };
    this.tested = await setUp(settings, this.runId, job).catch((error: unknown) => {
      folder.release();
      throw error;
    });
    const { testbed } = this.tested;
    try {
      announceDrains(testbed, await planDrains(testbed, selection));
      if (application && selection.some(({ scenario }) => scenario.traits.needs.includes('manifests')))
        await checkCopy(testbed, application, options);
      const described = await describeRun(this.tested, this.name, this.startedAt, options.configFile);
      const generalRules = generalChecksOf(scenarios ?? []).map(({ id }) => id);
      const header = {
        ...described,
        judging: { ...described.judging, generalRules },
        leftOut,
        ...(application && describeApplication(application)),
      };
      this.undoFault = await prepare?.(await victimOf(testbed, this.noteError));
      this.setUpMs = this.elapsedMs();
      this.tally = new Tally(header, folder, selection, scenarios);
      // Should podlife be killed, `judge` can make results from this and the records.
      writeResults(folder.path, this.tally.results({ durationMs: this.setUpMs, interrupted: true, errors: [] }));
    } catch (error) {
      await this.tearDown();
      folder.release();
      throw error;
    }

    for (const id of idsOf(selection)) {
      let announce = (): void => undefined;
      this.decided.set(id, { known: new Promise((resolve) => (announce = resolve)), announce });
    }
    const finished = ({ scenario, checks }: Selected): void =>
      this.announce(checks.flatMap((check) => (check.general ? [] : this.tally.resultOf(scenario, check))));
    const watchdog = Watchdog.over(testbed);
    watchdog.signal.addEventListener('abort', () => (this.tally.breakdown = watchdog.brokenDown?.breakdown));
    this.watchdog = watchdog;
    this.stopped = AbortSignal.any([this.stopped, watchdog.signal]);
    this.scenariosEnded = new Repeats(
      { testbed, folder, watchdog, tally: this.tally, fault, signal: this.stopped },
      { progress, errors: this.errors, evicted: this.evicted, finished },
    )
      .run(selection)
      .then(() => this.applyGeneralRules())
      .catch(this.noteError);
  }

  async resultOf(id: string): Promise<CheckResult> {
    await Promise.race([this.decided.get(id)?.known, this.scenariosEnded]);
    return this.tally.resultById(id);
  }

  async finish(): Promise<Results> {
    await this.scenariosEnded;
    this.options.progress.running([], 0, 0);
    this.evicted = await followUp(this.tested.testbed, this.evicted, this.stopped).catch(() => this.evicted);
    this.watchdog?.stop();
    const scenariosEndedMs = this.elapsedMs();
    try {
      // Before the tear-down too, which may be cut short.
      this.report(scenariosEndedMs);
    } finally {
      await this.tearDown();
    }
    this.report(scenariosEndedMs);
    return this.results(scenariosEndedMs);
  }

  private applyGeneralRules(): void {
    const { tally } = this;
    if (!tally.hasGeneralChecks) return;
    const ids = new Set<string>();
    for (let repeat = 1; repeat <= tally.header.repeat; repeat++) {
      const judged = tally.judgeRepeat(repeat, tally.histories(repeat));
      tally.add(judged);
      for (const { check } of judged) ids.add(check.id);
    }
    this.announce([...ids].map((id) => tally.resultById(id)));
  }

  private announce(results: CheckResult[]): void {
    for (const result of results) {
      if (!this.stopped.aborted) this.options.progress.checked(result);
      this.decided.get(result.id)?.announce();
    }
  }

  private async tearDown(): Promise<void> {
    const brokenDown = this.watchdog?.brokenDown;
    if (!this.options.signal.aborted && !brokenDown) await this.undoFault?.().catch(this.noteError);
    this.errors.push(...(await tearDown(this.tested, this.options, brokenDown)));
  }

  /** Only the first failure is told, since the rest have its cause. */
  private stopFor(failure: Refusal): void {
    if (this.unwritable.signal.aborted) return;
    this.errors.push(`${failure.message} What had finished is kept, and "podlife judge" writes its reports.`);
    this.unwritable.abort(new Error('The run was stopped.'));
  }

  private report(scenariosEndedMs: number): void {
    try {
      writeReports(this.folder.path, this.results(scenariosEndedMs), this.options.baseline);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      this.stopFor(error);
    }
  }

  private results(scenariosEndedMs: number): Results {
    this.errors.push(...this.strayErrors.splice(0));
    const cost = {
      setUpMs: this.setUpMs,
      tearDownMs: this.elapsedMs() - scenariosEndedMs,
      ...ownUsage(),
      apiRequests: this.tested.testbed.target.kube.transport.requestCount,
    };
    const interrupted = this.options.signal.aborted;
    const evicted = this.evicted.length > 0 ? this.evicted : undefined;
    return this.tally.results({ durationMs: this.elapsedMs(), interrupted, errors: [...this.errors], cost, evicted });
  }

  private elapsedMs(): number {
    return Date.now() - this.startedAt.getTime();
  }
}
