/** Draws the rounds of a hunt: which operation is to meet each pod, and in which state. */
import { type Ability, isOneOf, nodeActions, runtimeFaults, podStoppingActions } from './actions.js';
import { aimedPod } from './aim.js';
import { type Counts, type Pair, keyOf, possiblePairs } from './coverage.js';
import { Dice } from './dice.js';
import { type Plan, type PodPlan, nodeActionsOf, podName } from './plan.js';
import { bystander } from './random-pod.js';

export interface GenerateOptions {
  /** The seed and the round's number. */
  key: string;
  pods: number;
  abilities: Ability[];
  /** Pairs are favoured by how low these are. */
  counts: Counts;
}

/** Lateness can be judged closely only on a node that is left in peace. */
const nodeActionsARound = [0, 0, 0, 1, 1, 1, 1, 2, 2];
/** A CSI driver or a CRI proxy costs as much to start as several pods, so a round has one at most. */
const helperPods = ['csi', 'cri', 'cri', 'none', 'none', 'none'] as const;
/** Deleting a namespace also costs as much as several pods, so it is drawn less often. */
const namespaceWeight = 0.4;
/** Each of these stands for several CRI calls or several outcomes, so its pairs must be met more often. */
const withVariants = [...runtimeFaults, 'exhaust-memory'] as const;
const variants = 3;

export function generate({ key, pods, counts, ...given }: GenerateOptions): Plan & { aims: Pair[] } {
  const dice = new Dice(key);
  const helper = dice.pick(helperPods);
  const abilities = given.abilities.filter((ability) => (helperFor(ability) ?? helper) === helper);
  const pairs = possiblePairs(abilities);
  const aims: Pair[] = [];
  const weightOf = (pair: Pair): number => {
    const met = (counts[keyOf(pair)] ?? 0) + aims.filter((aim) => keyOf(aim) === keyOf(pair)).length;
    const weight = pair.operation === 'delete-namespace' ? namespaceWeight : 1;
    return weight / (1 + met / (isOneOf(withVariants, pair.operation) ? variants : 1)) ** 2;
  };
  const onNode = pairs.filter(({ operation }) => isOneOf(nodeActions, operation));
  const disruptions = onNode.length > 0 ? dice.pick(nodeActionsARound) : 0;
  const bystanders = disruptions > 0 ? [bystander(dice)] : [];
  while (aims.length + bystanders.length < pods) {
    const unused = onNode.filter(({ operation }) => !aims.some((aim) => aim.operation === operation));
    const choices =
      aims.length < disruptions && unused.length > 0 ? unused : pairs.filter((pair) => !onNode.includes(pair));
    aims.push(dice.pick(choices, weightOf));
  }
  // Pods start in this order, and a disruption should find some of them early in their lives and some late.
  aims.push(...aims.splice(0, dice.upTo(aims.length - 1)));
  const drawn = [...bystanders, ...aims.map((aim) => aimedPod(dice, aim, abilities))];
  if (nodeActionsOf({ pods: drawn }).includes('unlabel'))
    for (const pod of drawn) pod.needsLabel = pod.static ? undefined : dice.maybe(0.6, true);
  const slowFirst = [...drawn.filter(isSlow), ...drawn.filter((pod) => !isSlow(pod))];
  return { pods: slowFirst.map((pod, index) => ({ ...pod, name: podName(index) })), aims };
}

/** The helper pod that a round must have for this ability. Nothing if any round will do. */
function helperFor(ability: Ability): (typeof helperPods)[number] | undefined {
  if (ability.endsWith('csi')) return 'csi';
  if (isOneOf(runtimeFaults, ability)) return 'cri';
  return isOneOf(podStoppingActions, ability) ? 'none' : undefined;
}

/** Such a pod starts first, so that the round does not wait for it alone. */
function isSlow({ restSeconds, faults, steps }: PodPlan): boolean {
  return (
    restSeconds > 20 ||
    faults.some(({ seconds }) => seconds > 20) ||
    steps.some((step) => step.do === 'roll-back' || step.do === 'open-flow')
  );
}
