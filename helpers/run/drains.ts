/** What `--drain` will do before a run, and what came of it afterwards. */
import type { Testbed } from '../fixtures/testbed.js';
import type { Evicted } from '../history/results.js';
import { isReady } from '../kube/objects.js';
import { pauseUntil } from '../kube/wait.js';
import { describePod, groupByWorkload } from '../kube/workloads.js';
import { type DrainPlan, describeEviction, readDrainPlan } from '../observers/drain-plan.js';
import { Refusal } from '../support/exit.js';
import { type Requirements, eligibilityOn } from './eligibility.js';

/** For each node that one of these scenarios may drain. It changes nothing. */
export async function planDrains(
  testbed: Testbed,
  selection: { scenario: { traits: Requirements } }[],
  inspectNodes = true,
): Promise<DrainPlan[]> {
  const { kube, allowed, controlPlanes } = testbed.target;
  if (!testbed.settings.drain) return [];
  const eligibility = eligibilityOn(testbed, { inspectNodes });
  const nodes = new Set<string>();
  for (const { scenario } of selection) {
    const { exclusive, disrupts } = scenario.traits;
    const rebootsAll = exclusive === 'cluster' && disrupts.includes('reboot');
    const eligible =
      exclusive === 'node' || disrupts.includes('reboot') ? await eligibility(scenario.traits) : undefined;
    if (!eligible || !('nodes' in eligible)) continue;
    for (const node of [...(rebootsAll && allowed.includes('control-plane') ? controlPlanes : []), ...eligible.nodes])
      nodes.add(node);
  }
  return Promise.all([...nodes].map((node) => readDrainPlan(kube, node)));
}

/** Prints what will be drained. Only a node that was announced may be drained. */
export function announceDrains({ announcedDrains, say }: Testbed, plans: DrainPlan[]): void {
  refuseBlockedDrains(plans);
  for (const line of formatDrains(plans)) say(line);
  for (const { node } of plans) announcedDrains.add(node);
}

export function refuseBlockedDrains(plans: DrainPlan[]): void {
  const blockers = plans.flatMap(({ node, blockers: each }) => each.map((blocker) => `  on ${node}, ${blocker}`));
  if (blockers.length > 0)
    throw new Refusal(
      [
        '--drain could not finish, so no pod was evicted:',
        ...blockers,
        'Mend that, or choose other nodes with --nodes.',
      ].join('\n'),
    );
}

export function formatDrains(plans: DrainPlan[]): string[] {
  const lines = plans.flatMap(({ node, evictions, blockers }) => [
    `  ${node} is cordoned, and ${evictions.length > 0 ? 'these pods are evicted:' : 'has no pod to evict now.'}`,
    ...evictions.map((eviction) => `    ${describeEviction(eviction)}`),
    ...blockers.map((blocker) => `    STOPS THE RUN: ${blocker}`),
  ]);
  // `doctor` and `--dry-run` exit 0 all the same, so their last line must not be missed.
  if (plans.some(({ blockers }) => blockers.length > 0))
    lines.push(
      '',
      'A run with --drain would be refused, with exit code 2. Mend what STOPS THE RUN, or choose other nodes with --nodes.',
    );
  return lines.length > 0
    ? ['', '--drain takes these nodes one at a time, and a pod that moves may be evicted again:', ...lines]
    : [];
}

/** Says of each where its workload runs now, once all are ready or the recovery budget has run out. */
export async function followUp(
  { target: { kube }, settings }: Testbed,
  evicted: Evicted[],
  signal: AbortSignal,
): Promise<Evicted[]> {
  let followed = evicted;
  const look = async (): Promise<boolean> => {
    const namespaces = [...new Set(evicted.map(({ namespace }) => namespace))];
    const workloads = groupByWorkload(
      (await Promise.all(namespaces.map((namespace) => kube.list('Pod', { namespace })))).flat(),
    );
    followed = evicted.map((each) => {
      const pods = workloads.get(each.workload ?? '') ?? [];
      const unready = pods.find((pod) => !isReady(pod));
      const readyOn = [...new Set(pods.filter(isReady).flatMap(({ spec }) => spec?.nodeName ?? []))].sort();
      return {
        ...each,
        after: {
          pods: pods.length,
          ready: pods.filter(isReady).length,
          readyOn,
          problem: unready && describePod(unready),
          namesakeOn: pods.filter(isReady).find(({ metadata }) => metadata.name === each.name)?.spec?.nodeName,
        },
      };
    });
    return (
      signal.aborted ||
      followed.every(({ workload, after }) => !workload || (after?.pods && after.ready === after.pods))
    );
  };
  if (evicted.length > 0) await pauseUntil({ limitMs: settings.budgets.recovery * 1000, everyMs: 2000 }, look);
  return followed;
}
