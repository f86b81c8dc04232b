import { evictedIn } from '../history/evicted.js';
import { messageOf } from '../history/exit.js';
import type { Recorded } from '../history/record-file.js';
import type { Ending } from '../history/record.js';
import type { Evicted } from '../history/results.js';
import type { RunProgress } from '../report/progress.js';
import { lostNode } from '../rules/lost-node.js';
import type { Selected } from '../scenario/select.js';
import { type Running, recordNotRun, runAttempt } from './attempt.js';
import { eligibilityOn } from './eligibility.js';
import { type Job, schedule } from './scheduler.js';
import type { Judged } from './tally.js';

/** One repeat of one scenario. */
type Repeat = Job & { selected: Selected; repeat: number };

interface Reporting {
  progress: RunProgress;
  /** Gets the failures of podlife itself. */
  errors: string[];
  /** Gets what `--drain` evicted. */
  evicted: Evicted[];
  /** Called when a scenario has had all its repeats. */
  finished: (selected: Selected) => void;
}

/** Leaves room under the kubelet's default of 110 for the cluster's own pods. */
const podsPerNode = 50;

/** Runs each selected scenario as often as asked, and tries it again where it could not tell. */
export class Repeats {
  /** A node that has not come back. Nothing is disrupted after that. */
  private lost?: string;

  constructor(
    private readonly running: Running,
    private readonly reporting: Reporting,
  ) {}

  /** Skips what cannot run here, and schedules the rest. */
  async run(selection: Selected[]): Promise<void> {
    const { testbed, signal } = this.running;
    const { settings, target } = testbed;
    const { progress, errors, finished } = this.reporting;
    const jobs = await this.eligible(selection);
    const [unfinished, underWay] = [new Set(jobs), new Set<Repeat>()];
    const label = ({ selected, repeat }: Repeat): string =>
      `${selected.scenario.title}${settings.repeat > 1 ? ` (${repeat})` : ''}`;
    const show = (): void => progress.running([...underWay].map(label), jobs.length - unfinished.size, jobs.length);
    // On a cluster that will be kept, nodes are disrupted one at a time.
    const limits = {
      concurrency: settings.concurrency,
      podsPerNode,
      disruptAlone: !target.throwaway || !target.bystander,
    };
    await schedule(jobs, limits, signal, async (job, node) => {
      underWay.add(job);
      show();
      await this.tryUntilDecided(job, node).catch((error: unknown) =>
        errors.push(`${job.selected.scenario.title}: ${messageOf(error)}`),
      );
      underWay.delete(job);
      unfinished.delete(job);
      show();
      if (![...unfinished].some(({ selected }) => selected === job.selected)) finished(job.selected);
    });
  }

  private async eligible(selection: Selected[]): Promise<Repeat[]> {
    const { testbed } = this.running;
    const eligibility = eligibilityOn(testbed);
    const repeats = Array.from({ length: testbed.settings.repeat }, (_, index) => index + 1);
    const jobs: Repeat[] = [];
    for (const selected of selection) {
      const { scenario } = selected;
      const eligible = await eligibility(scenario).catch((error: unknown) => ({ error: messageOf(error) }));
      if ('nodes' in eligible) {
        jobs.push(...repeats.map((repeat) => ({ ...scenario.traits, nodes: eligible.nodes, selected, repeat })));
        continue;
      }
      for (const repeat of repeats) {
        if ('lack' in eligible) this.notRun(selected, repeat, { outcome: 'skipped', message: eligible.lack });
        else this.notRun(selected, repeat, { outcome: 'error', message: eligible.error });
      }
      this.reporting.finished(selected);
    }
    return jobs;
  }

  /** Only an attempt that could not tell, and saw nothing broken, is followed by another. Every one is kept. */
  private async tryUntilDecided({ selected, repeat }: Repeat, node: string): Promise<void> {
    const { tally, signal } = this.running;
    const { scenario } = selected;
    const isBarred = (): boolean =>
      this.lost !== undefined && (scenario.traits.disrupts.length > 0 || node === this.lost);
    if (isBarred()) {
      const message = `Not run: ${this.lost ?? ''} did not come back from an earlier disruption.`;
      this.notRun(selected, repeat, { outcome: 'error', message });
      return;
    }
    for (let tries = 1; ; tries++) {
      const recorded = await runAttempt(this.running, selected, { repeat, try: tries, node });
      this.reporting.evicted.push(...evictedIn(recorded.whole));
      const { end } = recorded.whole;
      const undecided = this.judge(selected, recorded).find(({ attempt }) => attempt.verdict === 'inconclusive');
      const doubt = undecided?.attempt.message ?? (end?.outcome === 'error' ? end.message : undefined);
      this.lost ??= lostNode(recorded);
      if (doubt === undefined || signal.aborted) return;

      const breaches = tally.breachesIn([recorded.whole]);
      for (const breach of breaches) tally.include(breach);
      // An error is more often lasting than a stall is, and can take minutes to recur.
      const mostTries = end?.outcome === 'completed' ? 3 : 2;
      if (breaches.length > 0 || tries >= mostTries || isBarred()) return;
      this.reporting.progress.say(`Trying "${scenario.title}" again: ${doubt}`);
    }
  }

  private notRun(selected: Selected, repeat: number, ending: Omit<Ending, 'at'>): void {
    this.judge(selected, recordNotRun(this.running, selected.scenario, repeat, ending));
  }

  private judge(selected: Selected, recorded: Recorded): Judged[] {
    const judged = this.running.tally.judgeAttempt(selected, recorded);
    this.running.tally.add(judged);
    return judged;
  }
}
