/** Says what is known of each breach of a general rule, on the release and runtime where it happened. */
import { recordPath } from '../history/record-file.js';
import type { KnownIssue, PodBreach, Recognition, RunHeader } from '../history/results.js';
import type { Judged, RuleDefinition } from '../rules/general-rule.js';
import { identify, signatureNameOf, timesOf } from '../rules/known/index.js';
import type { KnownBug } from '../rules/known/known-bug.js';
import {
  type Versions,
  appliesTo,
  describeFix,
  isRuntime,
  knownIssueAmong,
  shippedKnownIssues,
  versionsOn,
} from './known-issues.js';
import type { Scenario } from './scenario.js';

export class Recogniser {
  private readonly shipped: KnownIssue[] = shippedKnownIssues();

  /** The checks of `scenarios` have the known issues and the fixes of the bugs that they show. */
  constructor(
    private readonly scenarios: Scenario[],
    private readonly run: Pick<RunHeader, 'cluster' | 'startedAt'> & {
      judging: Pick<RunHeader['judging'], 'knownIssues'>;
    },
  ) {}

  recognise(rule: RuleDefinition, breach: Judged): PodBreach {
    const { pod, history, message } = breach;
    const { signature, bug } = identify(rule, breach);
    const times = timesOf(breach);
    const versions = {
      ...versionsOn(this.run.cluster, pod?.node ?? history.begin.node),
      ...pod?.host.versionsAt(times.from ?? history.now),
    };
    const usersIssue = [
      { id: `hunt.${signatureNameOf(rule)}`, message: signature },
      { id: `invariant.${rule.name}`, message: signature },
      { id: `invariant.${rule.name}`, message },
    ].flatMap((named) => knownIssueAmong(this.run.judging.knownIssues, named, versions, this.run.startedAt) ?? [])[0];
    const recognition: Recognition = usersIssue
      ? { status: 'known', upstream: { reason: usersIssue.reason, link: usersIssue.link } }
      : this.statusOf(bug, versions);
    const subject = pod && { namespace: pod.namespace, name: pod.name, uid: pod.uid };
    return { signature, ...recognition, pod: subject, ...times, message, record: recordPath(history.begin) };
  }

  /** Whether it is the known issue that its scenario sets out to show, which that scenario's own check reports. */
  isReportedByItsScenario(rule: RuleDefinition, ruling: Judged): boolean {
    if (ruling.answer !== 'broken') return false;
    const { status, upstream } = this.recognise(rule, ruling);
    const scenario = this.scenarios.find(({ id }) => id === ruling.history.begin.scenario);
    return status === 'known' && (scenario?.checks.some(({ id }) => id === upstream?.check) ?? false);
  }

  /** A bug that shows on a release which has its fix is new. */
  statusOf(bug: KnownBug | undefined, versions: Versions): Recognition {
    const upstream = bug?.upstream;
    if (!upstream) return { status: 'new' };
    if ('reason' in upstream) {
      const { reason, link } = upstream;
      return appliesTo(upstream, versions) ? { status: 'known', upstream: { reason, link } } : { status: 'new' };
    }
    const check = 'check' in upstream ? upstream.check : undefined;
    const issue = this.shipped.find((each) => each.check === check && appliesTo(each, versions));
    if (issue) return { status: 'known', upstream: { reason: issue.reason, link: issue.link, check } };
    const shownBy = this.scenarios.flatMap(({ checks }) => checks).find(({ id }) => id === check);
    const { fixed, runtime } = 'fixed' in upstream ? upstream : { fixed: shownBy?.fixed, runtime: undefined };
    if (runtime !== undefined && !isRuntime(versions.runtime, runtime)) return { status: 'new' };
    const reason = describeFix({ fixed }, runtime === undefined ? versions.kubelet : versions.runtime, runtime);
    return reason === undefined
      ? { status: 'new' }
      : { status: 'fixed', upstream: { reason, link: fixed?.link, check } };
  }
}
