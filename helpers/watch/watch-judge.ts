/** Judges the record of a watch a line at a time, so that a live watch and a later `judge` cannot differ. */
import type { Entry } from '../history/entries.js';
import { History } from '../history/history.js';
import { recordPath } from '../history/record-file.js';
import type { Beginning } from '../history/record.js';
import type { CheckResult, PodBreach, Results, RunHeader } from '../history/results.js';
import { modelOf } from '../model/model.js';
import { WatchedCluster } from '../model/watch/cluster.js';
import { type PodTrail, type Stretch, explainedWithinMs } from '../model/watch/pod-trails.js';
import type { Gap } from '../model/watch/services.js';
import { describeRequiredSkips } from '../report/outcome.js';
import { type Judged, type RuleDefinition, eachPod } from '../rules/general-rule.js';
import { type Ruling, held, notExercised } from '../rules/ruling.js';
import { type ApplicationCheck, applicationChecks } from '../rules/watch/checks.js';
import { recovers } from '../rules/watch/recovers.js';
import { dropRuling, gapRuling, stillSentToMs } from '../rules/watch/stays-served.js';
import { stopsOnTerm } from '../rules/watch/stops-on-term.js';
import { Judge } from '../scenario/judge.js';
import { knownIssueAmong, versionsOn } from '../scenario/known-issues.js';
import { type Scenario, generalChecksOf } from '../scenario/scenario.js';
import { formatSeconds } from '../support/duration.js';
import { messageOf } from '../support/exit.js';
import { CheckTally } from './check-tally.js';

export interface JudgeOptions {
  /** They hold the general rules, and the known issues of the bugs that they show. */
  scenarios: Scenario[];
  /** The checks that were selected. */
  ids: string[];
  /** Told of each breach as it is found. */
  found?: (id: string, breach: PodBreach) => void;
}

/** A rule that judges a pod at a time. */
interface PodCheck {
  id: string;
  judge(history: History): Judged[];
  /** Absent for an application's check. */
  rule?: RuleDefinition;
}

const { stopsOnTerm: termCheck, staysServed: servedCheck, recovers: recoveryCheck } = applicationChecks;
const title = { title: 'watch the pods that are there', area: 'watch' };

/** All that a watch can judge, or say that it cannot. */
export function watchCheckIds(scenarios: Scenario[]): string[] {
  return [...generalChecksOf(scenarios), ...Object.values(applicationChecks)].map(({ id }) => id);
}

export class WatchJudge {
  readonly cluster: WatchedCluster;
  /** What was wrong when the watch began. */
  before: string[] = [];
  private readonly judge: Judge;
  private readonly tallies = new Map<string, CheckTally>();
  private readonly podChecks: PodCheck[];
  /** By pod, the answers that have been counted, so that a pod judged in parts counts once. */
  private readonly counted = new WeakMap<PodTrail, Set<string>>();
  private readonly judgedGaps = new Set<Gap>();
  private readonly faults = new Map<string, string>();

  constructor(
    private readonly header: RunHeader,
    private readonly begin: Beginning,
    private readonly options: JudgeOptions,
  ) {
    this.cluster = new WatchedCluster(begin);
    this.judge = new Judge(header, options.scenarios);
    const general = generalChecksOf(options.scenarios).map(({ id, general: { definition } }) => ({ id, definition }));
    for (const { id, definition } of general) this.tallies.set(id, new CheckTally(definition.heading, 'pod'));
    this.tallies.set(termCheck.id, new CheckTally(termCheck.heading, 'pod'));
    this.tallies.set(servedCheck.id, new CheckTally(servedCheck.heading, 'Service or probe'));
    this.tallies.set(recoveryCheck.id, new CheckTally(recoveryCheck.heading, 'workload'));
    const judgeTerm = eachPod(stopsOnTerm, { wasSeen: true });
    this.podChecks = [
      ...general
        .filter(({ definition }) => lackOf(definition, begin) === undefined)
        .map(({ id, definition: rule }) => ({
          id,
          rule,
          judge: (history: History) => rule.judge([modelOf(history)], rule.needs),
        })),
      { id: termCheck.id, judge: (history) => judgeTerm([modelOf(history)], []) },
    ];
  }

  add(entry: Entry): void {
    this.cluster.add(entry);
    if (entry.type === 'listed') this.before = this.cluster.troubles;
    if (entry.type === 'tick') this.judgeDue(false);
  }

  /** Judges all that is left. No entry may follow. */
  finish(): void {
    const { cluster } = this;
    this.judgeDue(true);
    for (const workload of cluster.workloads.all) this.count(recoveryCheck, recovers(cluster, workload));
    for (const { name, wasMissed } of cluster.services.tested) {
      const doubt = notExercised(`Not every change to the endpoints of Service ${name} was seen.`);
      this.count(servedCheck, wasMissed ? doubt : held());
    }
    const { workloads, nodes, probes } = cluster.story;
    if (workloads.length + nodes.length > 0)
      for (const { served, dropped } of probes) if (served > 0 && dropped === 0) this.count(servedCheck, held());
  }

  results(ending: Pick<Results, 'durationMs' | 'interrupted' | 'errors' | 'cost'>, notes: string[] = []): Results {
    const { header, options } = this;
    const checks = [...generalChecksOf(options.scenarios), ...Object.values(applicationChecks)]
      .filter(({ id }) => options.ids.includes(id))
      .map((check): CheckResult => {
        const judgement = this.judgementOf(check.id, 'general' in check ? check.general.definition : undefined);
        const attempt = this.judge.withKnownIssues(check, {
          repeat: 1,
          try: 1,
          durationMs: 0,
          measures: [],
          ...judgement,
        });
        return { ...this.judge.result(title, check, [attempt]), again: undefined };
      });
    return {
      ...header,
      ...ending,
      // A saved watch's errors already hold what its first judging found.
      errors: [...new Set([...ending.errors, ...this.faults.values(), ...unseenEndOf(this.cluster)])],
      unhealthyBefore: this.before,
      notes: [...notes, ...describeRequiredSkips({ checks, judging: header.judging })],
      watch: this.cluster.story,
      checks,
    };
  }

  private judgementOf(id: string, rule?: RuleDefinition): CheckTally['judgement'] {
    const lack = rule && lackOf(rule, this.begin);
    if (lack !== undefined) return { verdict: 'skipped', message: lack };
    const { judgement } = this.tallyOf(id);
    if (judgement.verdict !== 'pass') return judgement;
    const caveats = rule?.caveats?.([new History(this.begin)]) ?? [];
    return { ...judgement, notChecked: [...caveats, ...(judgement.notChecked ?? [])] };
  }

  private judgeDue(isEnd: boolean): void {
    const { cluster } = this;
    const { now, pods, services, probes } = cluster;
    for (const stretch of pods.takeRipe(now, isEnd))
      if (!stretch.trail.found?.deleting) for (const check of this.podChecks) this.judgePod(check, stretch);

    const dueBy = isEnd ? Infinity : now - explainedWithinMs;
    for (const gap of services.gaps.filter((each) => (isEnd || each.to !== undefined) && !this.judgedGaps.has(each))) {
      this.judgedGaps.add(gap);
      this.count(servedCheck, gapRuling(cluster, gap));
    }
    for (const burst of probes.takeEndedBy(dueBy)) {
      const { workload, ...ruling } = dropRuling(cluster, burst);
      if (workload) workload.story.drops += burst.drops.length;
      this.count(servedCheck, ruling);
    }
    services.forgetStopsBefore(Math.min(now, probes.oldestDropAt ?? now) - stillSentToMs);
  }

  private judgePod(check: PodCheck, { trail, history, isFinal }: Stretch): void {
    const counted = this.counted.get(trail) ?? new Set();
    this.counted.set(trail, counted);
    const isNews = (...parts: (string | undefined)[]): boolean => {
      const key = [check.id, ...parts].join();
      if (counted.has(key)) return false;
      counted.add(key);
      return true;
    };
    const rulings = this.rulingsOf(check, history);
    const breaches = rulings.filter(({ answer }) => answer === 'broken');
    const doubt = rulings.find(({ answer }) => answer === 'not exercised');
    const already = breaches.length > 0 ? this.brokenAsFound(check, trail) : [];
    for (const breach of breaches)
      if (!already.includes(breach.way) && isNews('broken', breach.way)) this.countBreach(check, breach);
    if (!isFinal || breaches.length > 0) return;
    if (doubt) {
      if (isNews('doubt')) this.tallyOf(check.id).doubt(doubt.message);
    } else if (rulings.length > 0 && isNews('held')) this.tallyOf(check.id).held();
  }

  /** A rule that throws on one pod gives that pod no ruling, and is reported as an error of the watch. */
  private rulingsOf(check: PodCheck, history: History): Judged[] {
    try {
      return check.judge(history);
    } catch (error) {
      this.faults.set(check.id, `${check.id} threw on ${history.seen('Pod')[0]?.name ?? ''}: ${messageOf(error)}`);
      return [];
    }
  }

  /** The ways in which the pod already broke the rule when the watch began. */
  private brokenAsFound(check: PodCheck, trail: PodTrail): (string | undefined)[] {
    const { found } = trail;
    const rulings = found ? this.rulingsOf(check, this.cluster.pods.historyOf(trail, [found], found.at)) : [];
    return rulings.filter(({ answer }) => answer === 'broken').map(({ way }) => way);
  }

  private countBreach({ id, rule }: PodCheck, breach: Judged): void {
    const { pod } = breach;
    const subject = pod && { namespace: pod.namespace, name: pod.name.replace(/^.*\//, ''), uid: pod.uid };
    if (!rule && pod?.owner !== undefined) this.cluster.workloads.named(pod.owner).story.kills += 1;
    const recognised = rule ? this.judge.recogniser.recognise(rule, breach) : this.recogniseByMessage(id, breach);
    this.report(id, { ...recognised, pod: subject });
  }

  private count({ id }: ApplicationCheck, ruling: Ruling | undefined): void {
    if (ruling?.answer === 'held') this.tallyOf(id).held();
    if (ruling?.answer === 'not exercised') this.tallyOf(id).doubt(ruling.message);
    if (ruling?.answer === 'broken') this.report(id, this.recogniseByMessage(id, ruling));
  }

  /** A user's known issue is matched against each breach, so that it accepts one workload's flaw and no other's. */
  private recogniseByMessage(id: string, { message, breaches: [place] = [] }: Ruling): PodBreach {
    const { judging, cluster, startedAt } = this.header;
    const issue = knownIssueAmong(judging.knownIssues, { id, message }, versionsOn(cluster, undefined), startedAt);
    return {
      signature: id,
      ...(issue ? { status: 'known', upstream: { reason: issue.reason, link: issue.link } } : { status: 'new' }),
      from: place?.from,
      to: place?.to,
      message,
      record: recordPath(this.begin),
    };
  }

  private report(id: string, breach: PodBreach): void {
    this.tallyOf(id).broken(breach);
    if (this.options.ids.includes(id)) this.options.found?.(id, breach);
  }

  private tallyOf(id: string): CheckTally {
    const tally = this.tallies.get(id);
    if (!tally) throw new Error(`${id} is no check of a watch.`);
    return tally;
  }
}

/** What held before podlife went blind must not pass for the whole operation. */
function unseenEndOf({ surroundings, now }: WatchedCluster): string[] {
  const spot = surroundings.blindSince(now, ['Pod']).find(({ from }) => now - from > explainedWithinMs);
  return spot ? [`No pod was seen in the last ${formatSeconds(now - spot.from)} of the watch. ${spot.why}`] : [];
}

function lackOf({ needs, breachNeeds = [] }: RuleDefinition, { nodeAccess }: Beginning): string | undefined {
  if (needs.includes('witness')) return "Needs podlife's own pods, which report their lives. A watch makes none.";
  if ([...needs, ...breachNeeds].includes('node access')) return 'Needs what only a run records on the nodes.';
  return needs.includes('node looks') && !nodeAccess
    ? 'Needs to look at the nodes. Choose --node-driver container, ssh or command.'
    : undefined;
}
