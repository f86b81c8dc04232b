/** Keeps a round going on each node: a new one, or the replays that confirm and shrink a finding. */
import { group, least } from 'd3-array';
import { modelOf } from '../model/model.js';
import { describeProgress } from '../report/hunt.js';
import { formatElapsed } from '../report/wording.js';
import type { Ability } from '../search/actions.js';
import { type Counts, keyOf } from '../search/coverage.js';
import { statuses } from '../search/findings.js';
import { generate } from '../search/generate.js';
import { type Plan, type PodPlan, abilitiesOf, nodeActionsOf, planNameOf, podName } from '../search/plan.js';
import type { Replay } from '../search/replay-file.js';
import { copiesATrial, focusOn, shrink } from '../search/shrink.js';
import type { FindingsStore } from './findings-store.js';
import { type Played, type Rounds, everySignature } from './rounds.js';
import type { RoundBreach } from './rulings.js';

export interface SearchOptions {
  seed: number;
  /** For each node that is to have rounds. */
  abilities: Map<string, Ability[]>;
  shrinkMs: number;
  signal: AbortSignal;
  say: (line: string) => void;
  /** Is told of an error in podlife itself, and aborts the signal, so that every round cleans up. */
  fail: (error: unknown) => void;
}

/** A finding that has not been replayed yet. */
interface Lead {
  signature: string;
  whole: Plan;
  focused?: PodPlan;
}

export const podsARound = 20;
/** Each aim at a pair adds this much to its count. Otherwise a pair that is hard to meet would be drawn all the time. */
const missWeight = 0.25;
/** The share of the shrinking time that goes to a bug which upstream already knows. */
const shareIfRecognised = 1 / 4;
/** Each takes a round of its own. */
const replaysWithDisruption = 2;

export class Search {
  private readonly leads: Lead[] = [];
  private readonly aimed: Counts = {};
  private following = 0;
  private drawn = 0;
  private readonly began = Date.now();

  constructor(
    private readonly rounds: Rounds,
    private readonly store: FindingsStore,
    private readonly options: SearchOptions,
  ) {}

  /** While it searches, one node at a time follows a lead. Afterwards all do, but none begins after `shrinkMs` more. */
  async hunt(searchMs: number): Promise<void> {
    const { abilities, shrinkMs, fail } = this.options;
    const keepBusy = async (node: string): Promise<void> => {
      while (!this.isStopped) {
        const elapsedMs = Date.now() - this.began;
        const searching = elapsedMs < searchMs;
        const mayFollow = searching ? this.following === 0 : elapsedMs < searchMs + shrinkMs;
        const lead = mayFollow && shrinkMs > 0 ? this.takeLead(node) : undefined;
        if (lead) await this.follow(lead, node);
        else if (searching) await this.explore(node);
        else return;
      }
    };
    await Promise.all([...abilities.keys()].map((node) => keepBusy(node).catch(fail)));
  }

  /** Plays a replay file on each node, and counts how often each finding shows. */
  async replay({ pods }: Replay): Promise<void> {
    const plan = { pods };
    const shown = await Promise.all(
      [...this.options.abilities.keys()].map(async (node) => {
        const copies = await this.trial(copiesOf(plan), node).catch((error: unknown) => {
          this.options.fail(error);
          return [];
        });
        this.tellOfRound(copies.length * pods.length);
        return copies;
      }),
    );
    for (const finding of this.store.findings.findings)
      this.store.noteReplays(
        finding.signature,
        plan,
        shown.flat().map((signatures) => signatures.includes(finding.signature)),
      );
  }

  private get isStopped(): boolean {
    return this.options.signal.aborted || this.rounds.hasGivenUp;
  }

  private takeLead(node: string): Lead | undefined {
    const rank = ({ signature }: Lead): number => statuses.indexOf(this.store.find(signature)?.status ?? 'new');
    const canPlay = ({ whole }: Lead): boolean =>
      abilitiesOf(whole).every((ability) => this.options.abilities.get(node)?.includes(ability));
    const lead = least(this.leads.filter(canPlay), rank);
    if (lead) this.leads.splice(this.leads.indexOf(lead), 1);
    return lead;
  }

  private async explore(node: string): Promise<void> {
    const { seed, abilities } = this.options;
    const met = Object.entries(this.store.findings.coverage);
    const counts = Object.fromEntries(met.map(([key, count]) => [key, count + missWeight * (this.aimed[key] ?? 0)]));
    const { pods, aims } = generate({
      key: `${seed}/${++this.drawn}`,
      pods: podsARound,
      abilities: abilities.get(node) ?? [],
      counts,
    });
    for (const key of aims.map(keyOf)) this.aimed[key] = (this.aimed[key] ?? 0) + 1;
    const plan = { pods };
    let made = 0;
    await this.rounds.play(plan, node, async (played) => {
      made = new Set(modelOf(played.history).pods.map(({ name }) => name)).size;
      for (const [signature, breaches] of group(played.breaches, (breach) => breach.signature)) {
        await this.open(played, plan, breaches[0] as RoundBreach);
        const finding = this.store.find(signature);
        if (finding) finding.seen += new Set(breaches.map(({ pod }) => pod?.name)).size;
      }
    });
    this.tellOfRound(made);
  }

  /** Files a signature that is met for the first time, and keeps it as a lead. */
  private async open({ attempt, history }: Played, plan: Plan, breach: RoundBreach): Promise<void> {
    const { signature, message } = breach;
    if (this.store.find(signature)) return;
    const pod = modelOf(history).pods.find(({ name }) => name === breach.pod?.name);
    const focused = pod && focusOn(pod, plan);
    const pods = focused ? [focused.name] : plan.pods.map(({ name }) => name);
    this.leads.push({ signature, whole: plan, focused });
    await this.store.file({ breach, plan, pods, attempt, history });
    this.options.say(
      `Found ${signature} (${this.store.find(signature)?.status ?? ''}): ${message.split('\n', 1).join('')}`,
    );
  }

  private async follow({ signature, whole, focused }: Lead, node: string): Promise<void> {
    const { store } = this;
    const share = store.find(signature)?.status === 'new' ? 1 : shareIfRecognised;
    const deadline = Date.now() + share * this.options.shrinkMs;
    const show = async (plans: Plan[]): Promise<boolean[]> => {
      const shown = (await this.trial(plans, node, signature)).map((signatures) => signatures.includes(signature));
      // Only copies of one plan say how often it recurs. Among different plans, the one on file was picked for showing it.
      if (plans.every((plan) => JSON.stringify(plan) === JSON.stringify(plans[0])) && plans[0])
        store.noteReplays(signature, plans[0], shown);
      store.save();
      return shown;
    };
    this.following++;
    try {
      await shrink(whole, focused, { show, hasTime: () => !this.isStopped && Date.now() < deadline });
      const plan = store.planOf(signature) ?? whole;
      const wanted = copiesOf(plan).length > 1 ? 1 : share * replaysWithDisruption;
      for (let round = 0; round < wanted && (store.find(signature)?.reproduced[1] ?? 0) < wanted; round++)
        await show(copiesOf(plan));
    } finally {
      this.following--;
    }
  }

  /**
   * Plays plans together in one round. Gives the signatures that each showed, and nothing if the round was cut short.
   * A breach of the `wanted` signature is filed with the plan that showed it.
   */
  private async trial(plans: Plan[], node: string, wanted = everySignature): Promise<string[][]> {
    let count = 0;
    const renamed = plans.map(({ pods }) => pods.map((pod) => ({ ...pod, name: podName(count++) })));
    const round = { pods: renamed.flat() };
    const shown = plans.map((): string[] => []);
    const review = async (played: Played): Promise<void> => {
      const { attempt, history } = played;
      for (const breach of played.breaches) {
        const culprit = planNameOf(history, breach.pod?.name ?? '');
        const index = renamed.findIndex((pods) => pods.some(({ name }) => name === culprit));
        const plan = plans[index];
        shown[index]?.push(breach.signature);
        if (plan && [everySignature, breach.signature].includes(wanted))
          await this.store.file({
            breach,
            plan,
            pods: renamed[index]?.map(({ name }) => name) ?? [],
            attempt,
            history,
          });
        else await this.open(played, round, breach);
      }
    };
    return (await this.rounds.play(round, node, review, wanted)) ? shown : [];
  }

  private tellOfRound(pods: number): void {
    const { totals } = this.store;
    Object.assign(totals, { rounds: totals.rounds + 1, pods: totals.pods + pods, searchMs: Date.now() - this.began });
    this.store.save();
    if (!this.options.signal.aborted)
      this.options.say(`${formatElapsed(totals.searchMs)}: ${describeProgress(this.store.findings)}`);
  }
}

/** Copies of a pod can share a round, unless a disruption is aimed at its moments. */
function copiesOf(plan: Plan): Plan[] {
  const canShare = plan.pods.length === 1 && nodeActionsOf(plan).length === 0;
  return Array.from({ length: canShare ? copiesATrial : 1 }, () => plan);
}
