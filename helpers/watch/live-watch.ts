/** Follows a cluster until a command ends, time passes or the user stops it, and judges what it sees. */
import { setMaxListeners } from 'node:events';
import { basename } from 'node:path';
import type { Settings } from '../config/schema.js';
import { type Entry, formatVersion } from '../history/entries.js';
import type { Beginning } from '../history/record.js';
import { writeResults } from '../history/results-file.js';
import type { Results, RunHeader } from '../history/results.js';
import { watchScenario } from '../history/watch.js';
import { connect } from '../kube/connect.js';
import { pauseUntil } from '../kube/wait.js';
import { ClusterObserver, type Scope } from '../observers/watch/cluster.js';
import { Probe } from '../observers/watch/probe.js';
import { WatchProgress } from '../report/watch-progress.js';
import { writeReports } from '../report/write-reports.js';
import { catchStrayErrors } from '../run/interruption.js';
import { newRunId } from '../run/open-cluster.js';
import { RunFolder } from '../run/run-folder.js';
import { ownUsage, podlifeVersion } from '../run/run-header.js';
import type { Scenario } from '../scenario/scenario.js';
import { seconds } from '../support/duration.js';
import { messageOf } from '../support/exit.js';
import { redactingReplacer } from '../support/redact.js';
import { runsFolder, timeStamp } from '../support/run-name.js';
import { type RunningCommand, startCommand } from './command.js';
import { WatchedNodes } from './nodes.js';
import { quietMs, unsettled } from './settling.js';
import { WatchJudge } from './watch-judge.js';

export interface WatchRequest extends Scope {
  settings: Settings & { context: string };
  scenarios: Scenario[];
  ids: string[];
  command: string[];
  minutes?: number;
  probes: string[];
  baseline?: Results[];
}

const tickMs = 2000;

export class LiveWatch {
  readonly folder: RunFolder;
  private readonly startedAt = new Date();
  private readonly name = `${timeStamp(this.startedAt)}-${newRunId()}`;
  private readonly progress = new WatchProgress();
  private readonly errors = new Set<string>();
  /** Aborts when the user wants the watch to end now. */
  private readonly stopped = new AbortController();
  private readonly observing = new AbortController();
  private running?: RunningCommand;

  constructor(private readonly request: WatchRequest) {
    this.folder = new RunFolder(request.settings.out ?? `${runsFolder}/${this.name}`, (failure) => {
      this.noteError(`${failure.message} The record ends there, and the watch goes on.`);
    });
  }

  /** Whatever can be refused is refused before the command starts. From then on nothing is thrown. */
  async run(): Promise<Results> {
    const { request, folder, observing } = this;
    const { settings, scenarios, ids, command, baseline } = request;
    const probes = await Promise.all(request.probes.map((url) => Probe.open(url)));
    const { kube, version } = await connect(settings);
    // Each namespace has six watches, and Node would warn on the command's terminal.
    setMaxListeners(0, observing.signal);
    const observer = new ClusterObserver(kube, request, observing.signal);
    const nodes = await WatchedNodes.open(kube, settings);
    const header = this.headerOf(await observer.describe(version, settings.context, nodes.driverName));
    const begin: Beginning = {
      formatVersion,
      scenario: watchScenario,
      repeat: 1,
      try: 1,
      prefix: '',
      budgets: settings.budgets,
      nodeAccess: nodes.looks !== undefined,
      at: Date.now(),
    };
    const judge = new WatchJudge(header, begin, {
      scenarios,
      ids,
      found: (id, breach) => this.progress.found(id, breach),
    });
    folder.claim();
    const append = this.recorder(begin, judge, nodes);
    let notes: string[];
    try {
      notes = await observer.start(append, nodes.looks);
      await nodes.start(observing.signal);
      // Should podlife be killed, `judge` can make results from this and the record.
      writeResults(
        folder.path,
        judge.results({ durationMs: 0, interrupted: true, errors: [] }, [...notes, ...nodes.notes]),
      );
      this.progress.began(judge.cluster, judge.before, folder.path);
      if (command.length > 0) this.running = await startCommand(command);
    } catch (error) {
      observing.abort();
      folder.discard();
      throw error;
    }
    const strayErrors = catchStrayErrors();
    const setUpMs = this.elapsedMs();
    this.handleSignals();
    const probing = probes.map((probe) => probe.run(append, observing.signal));
    const ticks = setInterval(() => {
      // After a sleep this timer can run first, and a tick is when pods are judged.
      observer.lookAtSelf();
      append({ type: 'tick', at: Date.now() });
      this.progress.tick(judge.cluster);
    }, tickMs);
    await this.untilOver(judge, nodes, append);
    clearInterval(ticks);
    observer.lookAtSelf();
    observing.abort();
    await Promise.all(probing);
    append({ type: 'closed', at: Date.now() });
    judge.finish();

    const cost = { setUpMs, tearDownMs: 0, apiRequests: kube.transport.requestCount, ...ownUsage() };
    const errors = [...this.errors, ...new Set(strayErrors)];
    const results = judge.results({ durationMs: this.elapsedMs(), interrupted: false, errors, cost }, [
      ...notes,
      ...nodes.notes,
    ]);
    try {
      writeReports(folder.path, results, baseline);
      return results;
    } catch (error) {
      return { ...results, errors: [...results.errors, messageOf(error)] };
    }
  }

  private headerOf(cluster: RunHeader['cluster']): RunHeader {
    const { strict, require, skip, knownIssues } = this.request.settings;
    return {
      formatVersion,
      runId: this.name,
      podlifeVersion,
      startedAt: this.startedAt.toISOString(),
      seed: 0,
      repeat: 1,
      cluster,
      judging: { strict, require, skip, knownIssues, suites: [], againFlags: [] },
      unhealthyBefore: [],
    };
  }

  /** The judge is given each entry as it would read back from the file. */
  private recorder(begin: Beginning, judge: WatchJudge, nodes: WatchedNodes): (entry: Entry) => void {
    const writeLine = this.folder.recordWriter(begin);
    let isClosed = false;
    writeLine(JSON.stringify({ type: 'begin', ...begin }));
    return (entry) => {
      if (isClosed) return;
      isClosed = entry.type === 'closed';
      const line = JSON.stringify(entry, redactingReplacer);
      writeLine(line);
      judge.add(JSON.parse(line) as Entry);
      if (entry.type === 'node') nodes.see(entry, judge.cluster.surroundings.hasJustRestarted(entry.node));
      this.progress.saw(entry, judge.cluster);
    };
  }

  private async untilOver({ cluster }: WatchJudge, nodes: WatchedNodes, append: (entry: Entry) => void): Promise<void> {
    const { command, minutes = Infinity, settings } = this.request;
    const pause = (limitMs: number, isOver: () => boolean): Promise<void> =>
      pauseUntil({ limitMs, signal: this.stopped.signal }, isOver).catch(() => undefined);
    if (!this.running) return pause(seconds(minutes * 60), () => false);

    append({ type: 'command', at: Date.now(), program: basename(command[0] ?? '') });
    const failure = await this.running.ended;
    this.running = undefined;
    append({ type: 'command-ended', at: Date.now(), failure });
    let busyAt = Date.now();
    await pause(seconds(settings.budgets.recovery + settings.budgets.removal), () => {
      const waits = [...unsettled(cluster, Date.now()), ...nodes.waits];
      this.progress.settling(waits);
      if (waits.length > 0) busyAt = Date.now();
      return Date.now() - busyAt > quietMs;
    });
  }

  /** While the command runs, a signal from the terminal is its own to answer. */
  private handleSignals(): void {
    const stop = (): void => this.stopped.abort();
    for (const name of ['SIGINT', 'SIGQUIT'] as const)
      process.on(name, () => {
        if (!this.running) stop();
      });
    process.on('SIGHUP', stop);
    // A job's runner sends this to podlife alone, and means it for the command too.
    process.on('SIGTERM', () => {
      this.running?.child.kill('SIGTERM');
      stop();
    });
  }

  private noteError(message: string): void {
    if (!this.errors.has(message)) this.progress.say(message);
    this.errors.add(message);
  }

  private elapsedMs(): number {
    return Date.now() - this.startedAt.getTime();
  }
}
