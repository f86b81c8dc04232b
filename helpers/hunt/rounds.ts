/** Runs the rounds of a hunt as attempts, and judges each by the general rules. */
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import pLimit from 'p-limit';
import type { Attempt } from '../fixtures/attempt.js';
import { Pace } from '../fixtures/round/pace.js';
import { playRound } from '../fixtures/round/round.js';
import type { History } from '../history/history.js';
import { type Recorded, recordPath } from '../history/record-file.js';
import type { Evicted } from '../history/results.js';
import { evictedIn } from '../model/stop-cause.js';
import { lostNode } from '../rules/interruptions.js';
import { type Running, runAttempt } from '../run/attempt.js';
import { pairsMet } from '../search/coverage.js';
import { type Plan, abilitiesOf } from '../search/plan.js';
import { type Abilities, requirementsOf } from './abilities.js';
import type { FindingsStore } from './findings-store.js';
import { type RoundBreach, judgeRound } from './rulings.js';

export interface Played {
  attempt: Attempt;
  history: History;
  breaches: RoundBreach[];
}

/** As the `wanted` signature of a replay, which cuts no wait short. */
export const everySignature = '*';

/** About how long a round takes, which only sets how long one may hang. */
const roundSeconds = 60;
const mostErrorsInARow = 3;

export class Rounds {
  /** What `--drain` evicted. */
  readonly evicted: Evicted[] = [];
  /** Set once a node is lost, or no round can be played. */
  hasGivenUp = false;
  private count = 0;
  private errorsInARow = 0;
  /** Container nodes that are down together can swap addresses. */
  private readonly oneNodeDown = pLimit(1);
  private readonly pace = new Pace();
  private readonly oneNodeDisrupted = pLimit(1);

  constructor(
    private readonly running: Running,
    private readonly abilities: Abilities,
    private readonly store: FindingsStore,
    private readonly keepsRecords = false,
  ) {}

  /**
   * `review` is called before the clean-up. A wait that may show the `wanted` signature is never cut short.
   * False if the round did not run to its end.
   */
  async play(plan: Plan, node: string, review: (played: Played) => Promise<void>, wanted?: string): Promise<boolean> {
    const { running, store, oneNodeDown, pace } = this;
    const { watchdog, signal } = running;
    const recordsCni = this.abilities.on.get(node)?.includes('fail-cni') ?? false;
    const traits = requirementsOf([...abilitiesOf(plan), ...(recordsCni ? ['fail-cni' as const] : [])]);
    const hasEnoughOf = (signature: string): boolean =>
      wanted !== everySignature && signature !== wanted && store.find(signature) !== undefined;
    let breaches: RoundBreach[] = [];
    const work = {
      id: 'hunt/round',
      traits: { ...traits, seconds: roundSeconds },
      act: (attempt: Attempt) =>
        playRound(attempt, plan, { recordsCni, oneNodeDown, pace, hasEnoughOf }).then(() => plan),
      async review(attempt: Attempt, { scenario: history }: Recorded) {
        const judged = judgeRound(history, store.judging);
        // A breach on a cluster that turns out to be lost is no finding.
        if (judged.breaches.length > 0) await watchdog.settled(signal);
        if (watchdog.brokenDown) return;
        store.count(pairsMet(history, plan), judged.answers);
        breaches = judged.breaches;
        await review({ attempt, history, breaches });
      },
    };
    const run = async (): Promise<boolean> => {
      await watchdog.settled(signal);
      if (signal.aborted || this.hasGivenUp) return false;
      const recorded = await runAttempt(running, work, { repeat: ++this.count, try: 1, node });
      await watchdog.settled(signal);
      this.conclude(recorded, breaches.length > 0);
      return recorded.whole.end?.outcome === 'completed';
    };
    return traits.exclusive && !running.testbed.target.throwaway ? this.oneNodeDisrupted(run) : run();
  }

  /** Without `keepsRecords`, a record is kept only if its round went wrong. A finding has its own copy. */
  private conclude(recorded: Recorded, hadBreach: boolean): void {
    const { folder, testbed, signal } = this.running;
    const { begin, end } = recorded.whole;
    const failedUndo = recorded.whole.all('undone').findLast(({ failure }) => failure !== undefined)?.failure;
    const failedSteps = recorded.whole.all('note').flatMap(({ failed, detail }) => (failed && detail) || []);
    // What a breach leaves stuck, the clean-up cannot remove either. That is no excuse for a change left on the node.
    const untidy = failedSteps.find(
      (detail) => !hadBreach || (failedUndo !== undefined && detail.includes(failedUndo)),
    );
    const error = end?.outcome === 'completed' ? untidy : end?.message;
    const lost = lostNode(recorded);
    this.evicted.push(...evictedIn(recorded.whole));
    testbed.observers.api.podUids.clear();
    this.errorsInARow = error === undefined ? 0 : this.errorsInARow + 1;
    if (error === undefined || signal.aborted) {
      if (!this.keepsRecords) rmSync(join(folder.path, recordPath(begin)), { force: true });
      return;
    }
    this.report(
      `Round ${begin.repeat} on ${begin.node ?? ''} went wrong, and its record is ${recordPath(begin)}. ${error}`,
    );
    if (lost === undefined && this.errorsInARow < mostErrorsInARow) return;
    this.hasGivenUp = true;
    this.report(
      `The hunt was given up, since ${lost ? `${lost} did not come back` : `${mostErrorsInARow} rounds in a row went wrong`}.`,
    );
  }

  private report(error: string): void {
    this.store.noteError(error);
    this.running.testbed.say(error);
  }
}
