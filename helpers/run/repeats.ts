import type { Target } from '../cluster/target.js';
import type { Neighbour } from '../fixtures/neighbours.js';
import { SharedDisruption } from '../fixtures/shared-disruption.js';
import type { Recorded } from '../history/record-file.js';
import type { Ending } from '../history/record.js';
import type { Evicted } from '../history/results.js';
import { evictedIn } from '../model/stop-cause.js';
import type { RunProgress } from '../report/progress.js';
import { lostNode } from '../rules/interruptions.js';
import type { Traits } from '../scenario/scenario.js';
import type { Selected } from '../scenario/select.js';
import { messageOf } from '../support/exit.js';
import { type Running, recordNotRun, runAttempt } from './attempt.js';
import { eligibilityOn } from './eligibility.js';
import { scenarioWork } from './scenario-work.js';
import { type Job, joinSharing, schedule } from './scheduler.js';
import { type Judged, type Tally, firstRetryable } from './tally.js';

/** One repeat of one scenario. */
type Repeat = Job & { selected: Selected; repeat: number; shares?: string };

interface Reporting {
  progress: RunProgress;
  /** Gets the failures of podlife itself. */
  errors: string[];
  /** Gets what `--drain` evicted. */
  evicted: Evicted[];
  /** Called when a scenario has had all its repeats. */
  finished: (selected: Selected) => void;
}

/** More pods would only queue on this node, when their scenario could wait for another node to come free. */
const podsPerNode = { throwaway: 60, kept: 40 };

/** On a cluster that someone cares for, the API server is back before its node is rebooted. */
function sharedOn({ throwaway, controlPlanes }: Target, { shares }: Traits): Traits['shares'] {
  return shares === 'control-plane-reboot' && !(throwaway && controlPlanes.length === 1) ? undefined : shares;
}

/** Runs each selected scenario as often as asked, and tries it again where it could not tell. */
export class Repeats {
  /** A node that has not come back. Nothing is disrupted after that. */
  private lost?: string;

  constructor(
    private readonly running: Running & { tally: Tally },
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
      podsPerNode: target.throwaway ? podsPerNode.throwaway : podsPerNode.kept,
      mostPods: target.mostPods,
      disruptAlone: !target.throwaway || !target.bystander,
    };
    // Each attempt would drain the node for itself.
    const together = joinSharing(jobs, settings.drain ? 1 : settings.concurrency, target.mostPods);
    await schedule(together, limits, signal, async ({ members }, node, neighbours) => {
      for (const member of members) underWay.add(member);
      show();
      await this.tryUntilDecided(members, node, neighbours).catch((error: unknown) => errors.push(messageOf(error)));
      for (const member of members) {
        underWay.delete(member);
        unfinished.delete(member);
        show();
        if (![...unfinished].some(({ selected }) => selected === member.selected)) finished(member.selected);
      }
    });
  }

  private async eligible(selection: Selected[]): Promise<Repeat[]> {
    const { testbed } = this.running;
    const eligibility = eligibilityOn(testbed);
    const repeats = Array.from({ length: testbed.settings.repeat }, (_, index) => index + 1);
    const jobs: Repeat[] = [];
    for (const selected of selection) {
      const { scenario } = selected;
      const eligible = await eligibility(scenario.traits).catch((error: unknown) => ({ error: messageOf(error) }));
      if ('nodes' in eligible) {
        const job = { ...scenario.traits, shares: sharedOn(testbed.target, scenario.traits), nodes: eligible.nodes };
        jobs.push(...repeats.map((repeat) => ({ ...job, selected, repeat })));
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

  /** Those that share a disruption make each try together. Every attempt is kept. */
  private async tryUntilDecided(together: Repeat[], node: string, neighbours: () => Neighbour[]): Promise<void> {
    const { watchdog, signal } = this.running;
    await watchdog.settled(signal);
    if (signal.aborted) return;
    const isBarred = ({ selected }: Repeat): boolean =>
      this.lost !== undefined && (selected.scenario.traits.disrupts.length > 0 || node === this.lost);
    for (const { selected, repeat } of together.filter(isBarred)) {
      const message = `Not run: ${this.lost ?? ''} did not come back from an earlier disruption.`;
      this.notRun(selected, repeat, { outcome: 'error', message });
    }
    for (let tries = 1, left = together.filter((each) => !isBarred(each)); left.length > 0; tries++) {
      const disruption = new SharedDisruption(left.length);
      const tryOnce = async (each: Repeat): Promise<string | undefined> => {
        const { selected, repeat, nodes } = each;
        const place = { repeat, try: tries, node: nodes.includes(node) ? node : nodes.at(-1) };
        try {
          const work = scenarioWork(this.running, selected);
          const recorded = await runAttempt(this.running, work, place, { disruption, neighbours });
          await watchdog.settled(signal);
          return this.reasonToTryAgain(selected, recorded);
        } catch (error) {
          this.reporting.errors.push(`${selected.scenario.title}: ${messageOf(error)}`);
          return undefined;
        }
      };
      const doubts = await Promise.all(left.map(tryOnce));
      left = left.filter((each, index) => {
        const doubt = isBarred(each) ? undefined : doubts[index];
        if (doubt !== undefined)
          this.reporting.progress.say(`Trying "${each.selected.scenario.title}" again: ${doubt}`);
        return doubt !== undefined;
      });
    }
  }

  /** Judges the attempt. Only one that could not tell, and saw nothing broken, is followed by another. */
  private reasonToTryAgain(selected: Selected, recorded: Recorded): string | undefined {
    const { tally, signal } = this.running;
    this.reporting.evicted.push(...evictedIn(recorded.whole));
    const { begin, end } = recorded.whole;
    const judged = this.judge(selected, recorded);
    const undecided = firstRetryable(judged);
    const hasFailed = judged.some(({ attempt }) => attempt.verdict === 'fail');
    const doubt =
      undecided?.attempt.message ??
      (end?.outcome === 'error' ? end.message : undefined) ??
      (end?.outcome === 'completed' && !hasFailed ? tally.lostEvidenceIn(recorded.whole) : undefined);
    this.lost ??= lostNode(recorded);
    if (doubt === undefined || signal.aborted) return undefined;

    const breaches = tally.breachesIn([recorded.whole]).filter(({ isKnown }) => !isKnown);
    for (const breach of breaches) tally.include(breach);
    // An error is more often lasting than a stall is, and can take minutes to recur.
    const mostTries = end?.outcome === 'completed' ? 3 : 2;
    return breaches.length > 0 || begin.try >= mostTries ? undefined : doubt;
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
