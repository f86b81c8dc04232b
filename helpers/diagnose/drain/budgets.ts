// The disruption budgets that would refuse a drain's evictions, at once or part of the way through.
import { groups } from 'd3-array';
import { type Budget, budgetsOf, evictionAnswer } from '../../kube/eviction.js';
import { type Pod, describeObject, isReady } from '../../kube/objects.js';
import type { Entry, Link, Step } from '../explanation.js';
import { conditionOf } from '../objects.js';
import { counted, describing, firstFew, nameOf, patching } from '../wording.js';

type EvictionRefusal = [why: string, next: Step];

/** `irreplaceable` are the pods whose place in a budget no new pod would fill. */
export function budgetEntries(
  evicted: Pod[],
  budgets: Budget[],
  irreplaceable: Set<Pod>,
): { entries: Entry[]; notes: Link[] } {
  const entries: Entry[] = [];
  const notes: Link[] = [];
  const weighed = evicted.filter((pod) => evictionAnswer(pod, budgets) !== 'free');
  for (const [, pods] of groups(weighed, (pod) => budgetsOf(pod, budgets).map(nameOf).join())) {
    const [first] = pods;
    const [budget, ...others] = first ? budgetsOf(first, budgets) : [];
    if (!budget) continue;
    if (others.length > 0) {
      entries.push(overlapping([budget, ...others], pods));
      continue;
    }
    const room = budget.status?.disruptionsAllowed ?? 0;
    const refusal = refusalBy(budget, pods, irreplaceable);
    if (refusal) {
      const [why, next] = refusal;
      entries.push({
        says: `${describeObject(budget)} ${why}`,
        because: [{ says: `Its pods on this node: ${firstFew(pods.map(nameOf))}.` }],
        cause: 'disruption-budget',
        next,
        objects: [budget, ...pods],
      });
    } else if (pods.length > room) {
      notes.push({
        says: `${describeObject(budget)} lets its ${pods.length} pods here go ${room} at a time, so the drain would wait for replacements to be ready.`,
      });
    }
  }
  return { entries, notes };
}

function overlapping(budgets: Budget[], pods: Pod[]): Entry {
  return {
    says: `The eviction API refuses a pod that several budgets cover, whatever room they have: ${firstFew(pods.map(nameOf))}.`,
    because: [{ says: `The PodDisruptionBudgets are ${firstFew(budgets.map(nameOf), 8)}.` }],
    cause: 'several-budgets',
    next: {
      advice: 'Narrow their selectors, or delete budgets, until one covers each pod. The selectors are in:',
      kubectl: [
        'get',
        'pdb',
        ...budgets.map(({ metadata }) => metadata.name),
        '-n',
        budgets[0]?.metadata.namespace ?? '',
        '-o',
        'yaml',
      ],
    },
    objects: [...budgets, ...pods],
  };
}

function refusalBy(budget: Budget, pods: Pod[], irreplaceable: Set<Pod>): EvictionRefusal | undefined {
  const answers = pods.map((pod) => evictionAnswer(pod, [budget]));
  // A budget that the controller fails to count is never observed either, and its error says more.
  const condition = conditionOf(budget, 'DisruptionAllowed', 'False');
  if (condition?.reason === 'SyncFailed' && !answers.includes('takes-room')) {
    const advice =
      'maxUnavailable and percentages need every pod to have a controller with a scale. For other pods, give minAvailable as a number:';
    return [
      `allows no eviction, because its pods cannot be counted: ${condition.message ?? ''}`,
      describing(advice, budget),
    ];
  }
  if (answers.includes('not-observed')) {
    const advice = 'Ask again in a moment. If nothing has changed, see that kube-controller-manager runs.';
    return ['allows no eviction until the disruption controller has observed its latest spec.', { advice }];
  }
  if (answers.includes('no-room')) return withoutRoom(budget, pods);
  return runningOut(
    budget,
    pods,
    pods.filter((pod) => irreplaceable.has(pod)),
  );
}

function withoutRoom(budget: Budget, pods: Pod[]): EvictionRefusal {
  const { currentHealthy = 0, desiredHealthy = 0, expectedPods = 0 } = budget.status ?? {};
  const { maxUnavailable, minAvailable } = budget.spec ?? {};
  const has = `it needs ${counted(desiredHealthy, 'healthy pod')} and has ${currentHealthy}`;
  if (expectedPods === 0) {
    const advice = 'Give it minAvailable as a number, which needs no controller to count its pods by:';
    return [
      'allows no eviction, because it expects no pods, as when they have no controller.',
      describing(advice, budget),
    ];
  }
  if (!pods.some(isReady) && currentHealthy < Math.max(desiredHealthy, 1)) {
    return [
      `keeps even its pods that are not ready: ${has}, and its unhealthyPodEvictionPolicy is not AlwaysAllow.`,
      {
        advice: 'Mend those pods, or let pods that are not ready be evicted:',
        ...patching(budget, { spec: { unhealthyPodEvictionPolicy: 'AlwaysAllow' } }),
      },
    ];
  }
  if (desiredHealthy >= expectedPods) {
    const setting =
      maxUnavailable === undefined ? `minAvailable ${minAvailable ?? ''}` : `maxUnavailable ${maxUnavailable}`;
    const isZero = maxUnavailable !== undefined || minAvailable === '100%';
    // Pods with no controller cannot be counted against maxUnavailable, so a number stays a number.
    const spec =
      typeof minAvailable === 'number' ? { minAvailable: expectedPods - 1 } : { minAvailable: null, maxUnavailable: 1 };
    return [
      `can never have room: with ${setting} it needs ${counted(desiredHealthy, 'healthy pod')}, of ${expectedPods} in all.`,
      {
        advice: isZero
          ? 'No number of replicas would give it room. Let one pod go at a time:'
          : 'Add replicas, or let one pod go at a time:',
        ...patching(budget, { spec }),
      },
    ];
  }
  const advice = `The drain goes on once more of its pods are ready. podlife why ns/${budget.metadata.namespace ?? ''} says what keeps them.`;
  return [`has no room now: ${has}, of ${expectedPods} in all.`, { advice }];
}

/** Room comes back only when a replacement is ready. */
function runningOut(budget: Budget, pods: Pod[], lost: Pod[]): EvictionRefusal | undefined {
  const room = budget.status?.disruptionsAllowed ?? 0;
  const lostReady = lost.filter(isReady);
  if (pods.length <= room || lostReady.length < room) return undefined;
  const when =
    lostReady.length > room ? 'would run out of room' : 'would run out of room unless its other pods went first';
  return [
    `${when}: it allows ${counted(room, 'eviction')} of the ${pods.length} needed, and no replacement would run for ${firstFew(lostReady.map(nameOf))}.`,
    { advice: 'See that those pods can be replaced on another node, or loosen the budget.' },
  ];
}
