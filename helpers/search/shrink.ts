/** Looks for the fewest pods, containers and operations that still show a finding. */
import { sum } from 'd3-array';
import { momentBefore } from '../model/moments.js';
import type { PodHistory } from '../model/pod.js';
import { isOneOf, nodeActions } from './actions.js';
import { actionOn } from './coverage.js';
import { type ContainerPlan, type Plan, type PodPlan, type Step, flawsOf, nodeActionsOf, planNameOf } from './plan.js';

export interface Trials {
  /** Plays these together in one round, and says of each whether it showed the finding. */
  show(plans: Plan[]): Promise<boolean[]>;
  hasTime(): boolean;
}

/** A race needs several tries. */
export const copiesATrial = 5;
const mostPlansATrial = 14;

const optionalParts = [
  'onTerm',
  'exitSeconds',
  'runSeconds',
  'exitCode',
  'preStop',
  'postStartSeconds',
  'ready',
  'failingProbe',
  'passingProbe',
  'restartsOnCode',
] as const satisfies (keyof ContainerPlan)[];
/** Each with the trait that it cannot do without. */
const traits = {
  owner: undefined,
  volume: undefined,
  subPath: 'volume',
  held: undefined,
  static: undefined,
  exposed: undefined,
  needsLabel: undefined,
  exhausts: undefined,
  memory: undefined,
  restartsOnResize: 'memory',
  scratch: undefined,
} as const satisfies Partial<Record<keyof PodPlan, keyof PodPlan | undefined>>;
const traitNames = Object.keys(traits) as (keyof typeof traits)[];

export function sizeOf({ pods }: Plan): { pods: number; containers: number; operations: number } {
  return {
    pods: pods.length,
    containers: sum(pods, ({ containers }) => containers.length),
    operations: sum(pods, ({ steps, faults }) => steps.length + faults.length),
  };
}

/** Orders plans: by pods, then by disruptions, then by all that could be taken away. */
export function weightOf(plan: Plan): number {
  return plan.pods.length * 1e6 + nodeActionsOf(plan).length * 1e3 + sum(plan.pods, (pod) => partsOf(pod).length);
}

/** The pod alone. What was done to its node is aimed at the moment of its own life that it came after. */
export function focusOn(pod: PodHistory, plan: Plan): PodPlan | undefined {
  const { history } = pod;
  const own = plan.pods.find(({ name }) => name === planNameOf(history, pod.name));
  const steps = plan.pods.flatMap((each) => each.steps);
  // The kubelet's restart for a CRI proxy comes before any pod, and is no step.
  const firstMade = history.operations('create', 'write-manifest').find((made) => made.op !== 'create' || made.asked);
  const operations = history.operations().filter(({ id }) => id > (firstMade?.id ?? 0));
  const onNode = nodeActionsOf(plan).flatMap((action): Step | [] => {
    const operation = operations.find((each) => actionOn(pod, each) === action);
    if (!operation) return [];
    const when: Pick<Step, 'at' | 'afterMs'> = momentBefore(history, pod.name, operation.sentAt) ?? {
      at: { event: 'created' },
    };
    // An ephemeral container's moments are not the plan's.
    const isPlanned = own?.containers.some(({ name }) => name === (when.at.container ?? name));
    const at = isPlanned ? when.at : { event: 'created' as const };
    return { do: action, ...when, at, seconds: steps.find((step) => step.do === action)?.seconds };
  });
  return own && { ...own, steps: [...own.steps.filter((step) => !isOneOf(nodeActions, step.do)), ...onNode] };
}

/** Gives the smallest plan that showed it, which is `whole` if no other did. */
export async function shrink(whole: Plan, focused: PodPlan | undefined, trials: Trials): Promise<Plan> {
  for (const pod of focused ? withFewerDisruptions(focused) : []) {
    if (!trials.hasTime()) return whole;
    const shown = await trials.show(Array.from({ length: copiesATrial }, () => ({ pods: [pod] })));
    if (shown.includes(true)) return { pods: [await withFewerParts(pod, trials)] };
  }
  return withFewerPods(whole, focused?.name, trials);
}

/** A disruption reaches every pod of a round, so each set of them is tried in a round of its own. */
function withFewerDisruptions(pod: PodPlan): PodPlan[] {
  const all = nodeActionsOf({ pods: [pod] });
  const sets = [[], ...all.map((action) => [action]), ...(all.length > 1 ? [all] : [])];
  return sets.map((kept) => ({
    ...pod,
    steps: pod.steps.filter((step) => !isOneOf(nodeActions, step.do) || kept.includes(step.do)),
  }));
}

/** One round takes away each part by itself, and the next takes away ever more of those that were not missed. */
async function withFewerParts(pod: PodPlan, trials: Trials): Promise<PodPlan> {
  let best = pod;
  const needed = new Set<string>();
  const showing = async (removals: string[][]): Promise<string[][]> => {
    const shown = await trials.show(removals.map((parts) => ({ pods: [without(pod, parts)] })));
    return removals.filter((_, index) => shown[index]);
  };
  let removed: string[] = [];
  while (trials.hasTime()) {
    const left = partsOf(pod).filter((part) => !needed.has(part) && !isCovered(part, removed));
    const parts = left
      .filter((part) => flawsOf(without(pod, [...removed, part])).length === 0)
      .slice(0, mostPlansATrial);
    if (parts.length === 0) break;
    const spare = (await showing(parts.map((part) => [...removed, part]))).flatMap((each) => each.slice(-1));
    for (const part of parts) if (!spare.includes(part)) needed.add(part);
    const growing = spare.map((_, index) => [...removed, ...spare.slice(0, index + 1)]);
    const more = growing.length > 1 && trials.hasTime() ? await showing(growing.slice(1)) : [];
    removed = more.at(-1) ?? growing[0] ?? removed;
    best = without(pod, removed);
  }
  return best;
}

/** For a finding that its own pod does not show alone. Drops either half of the other pods, for as long as one can go. */
async function withFewerPods(whole: Plan, culprit: string | undefined, trials: Trials): Promise<Plan> {
  let best = whole;
  let half = 0;
  while (half < 2 && trials.hasTime()) {
    const others = best.pods.filter(({ name }) => name !== culprit);
    const dropped = others.filter((_, index) => index % 2 === half);
    const smaller = { pods: best.pods.filter((pod) => !dropped.includes(pod)) };
    if (others.length >= 2 && (await trials.show([smaller]))[0]) {
      best = smaller;
      half = 0;
    } else half++;
  }
  return best;
}

/** What can be taken away, largest first. */
function partsOf(pod: PodPlan): string[] {
  const { steps, faults, containers } = pod;
  return [
    ...steps.flatMap((step, index) => (isOneOf(nodeActions, step.do) ? [] : `step ${index}`)),
    ...faults.map((_, index) => `fault ${index}`),
    ...containers.flatMap(({ name }) => (name === 'main' ? [] : `container ${name}`)),
    ...traitNames.filter((part) => pod[part]),
    ...(pod.restartPolicy === 'Always' ? [] : ['restartPolicy']),
    ...containers
      .toReversed()
      .flatMap((each) =>
        optionalParts.flatMap((part) => (each[part] === undefined ? [] : `container ${each.name} ${part}`)),
      ),
  ];
}

function isCovered(part: string, removed: string[]): boolean {
  return removed.some(
    (each) => part === each || part.startsWith(`${each} `) || (isOneOf(traitNames, part) && traits[part] === each),
  );
}

function without(pod: PodPlan, parts: string[]): PodPlan {
  const keep = <T>(part: string, value: T): T | undefined => (isCovered(part, parts) ? undefined : value);
  const containers = pod.containers
    .filter(({ name }) => keep(`container ${name}`, true))
    .map((each) => ({
      ...each,
      ...Object.fromEntries(optionalParts.map((part) => [part, keep(`container ${each.name} ${part}`, each[part])])),
    }));
  const aimedAgain = (step: Step): Step =>
    keep(`container ${step.at.container ?? ''}`, step) ?? { ...step, at: { ...step.at, container: 'main' } };
  return {
    ...pod,
    ...Object.fromEntries(traitNames.map((trait) => [trait, keep(trait, pod[trait])])),
    restartPolicy: keep('restartPolicy', pod.restartPolicy) ?? 'Always',
    containers,
    faults: pod.faults.filter((_, index) => keep(`fault ${index}`, true)),
    steps: pod.steps.filter((_, index) => keep(`step ${index}`, true)).map(aimedAgain),
  };
}
