/** What a round of a hunt is to do: its pods, and the operations aimed at each. A replay file holds one. */
import { z } from 'zod';
import type { History } from '../history/history.js';
import { criCalls } from '../history/states.js';
import { momentEvents } from '../model/moments.js';
import {
  type Ability,
  type FaultKind,
  type NodeAction,
  actions,
  cniCalls,
  csiCalls,
  isOneOf,
  manifestActions,
  nodeActions,
  ownerActions,
  podActions,
  podStoppingActions,
} from './actions.js';

const mostPods = 40;

const name = z.string().regex(/^[a-z][a-z0-9]{0,9}$/, 'must be up to ten lower-case letters and digits');
const seconds = z.number().min(0).max(600);
const wholeSeconds = z.int().min(1).max(120);
const probeKind = z.enum(['liveness', 'startup']);

const container = z.strictObject({
  name,
  role: z.enum(['init', 'sidecar', 'app']),
  onTerm: z.literal('linger').optional(),
  exitSeconds: seconds.optional(),
  runSeconds: seconds.optional(),
  exitCode: z.int().min(0).max(255).optional(),
  preStop: z
    .union([
      z.strictObject({ exec: seconds }),
      z.strictObject({ http: seconds }),
      z.strictObject({ sleep: wholeSeconds }),
    ])
    .optional(),
  postStartSeconds: seconds.optional(),
  ready: z.enum(['always', 'never']).optional(),
  failingProbe: z.strictObject({ kind: probeKind, graceSeconds: wholeSeconds.optional() }).optional(),
  passingProbe: probeKind.optional(),
  /** A rule restarts it after this exit code. */
  restartsOnCode: z.int().min(1).max(127).optional(),
});

const step = z.strictObject({
  do: z.enum(actions),
  at: z.strictObject({ event: z.enum(momentEvents), container: name.optional(), nth: z.int().min(1).optional() }),
  afterMs: z.number().min(0).max(120_000).optional(),
  /** The shorter period, the time left to the deadline, or how long a disruption lasts. */
  seconds: wholeSeconds.optional(),
});

/** It holds from the first such call, or the `nth` to the runtime, for this long. With `time-out` the work is done, and the answer is an error. */
const fault = z.strictObject({
  call: z.enum([...cniCalls, ...csiCalls, ...criCalls]),
  does: z.enum(['fail', 'time-out', 'delay']),
  seconds: wholeSeconds,
  nth: z.int().min(1).optional(),
});

const podShape = z.strictObject({
  name,
  static: z.literal(true).optional(),
  restartPolicy: z.enum(['Always', 'OnFailure', 'Never']),
  graceSeconds: wholeSeconds,
  containers: z.array(container).min(1).max(8),
  held: z.literal(true).optional(),
  volume: z.enum(['csi', 'local', 'missing']).optional(),
  subPath: z.literal(true).optional(),
  /** It is the template of such an owner. Steps are timed by its first pod, and act on its latest. */
  owner: z.enum(['Deployment', 'StatefulSet', 'Job']).optional(),
  exposed: z.strictObject({ by: z.enum(['service', 'host-port']), protocol: z.enum(['TCP', 'UDP']) }).optional(),
  /** It selects its node by the label that `unlabel` takes away. */
  needsLabel: z.literal(true).optional(),
  /** The memory limit of `main`. A `resize` swaps one for the other, and with `restartsOnResize` asks for a restart. */
  memory: z.enum(['small', 'large']).optional(),
  restartsOnResize: z.literal(true).optional(),
  /** An `emptyDir` of 1 MiB. */
  scratch: z.enum(['disk', 'memory']).optional(),
  /** A second after its start, or at TERM, `main` outgrows a small memory limit or its scratch volume. */
  exhausts: z.strictObject({ what: z.enum(['memory', 'volume']), after: z.enum(['start', 'term']) }).optional(),
  faults: z.array(fault).max(2),
  steps: z.array(step).max(10),
  /** After its steps it is left alone for this long, and then deleted. */
  restSeconds: seconds,
});
const pod = podShape.superRefine((plan, context) => {
  for (const message of flawsOf(plan)) context.addIssue({ code: 'custom', message });
});

export const planSchema = z.strictObject({
  pods: z
    .array(pod)
    .min(1)
    .max(mostPods)
    .refine(
      (pods) => pods.every((one) => pods.every((other) => one === other || !other.name.startsWith(one.name))),
      "must have names of which none begins with another's",
    )
    .refine(
      (pods) =>
        !pods.some(needsHelperPod) || !nodeActionsOf({ pods }).some((each) => isOneOf(podStoppingActions, each)),
      `must have no CSI volume and no fault of the runtime beside ${podStoppingActions.join(', ')}, which would stop podlife's driver or proxy`,
    ),
});

export type ContainerPlan = z.output<typeof container>;
export type Step = z.output<typeof step>;
export type Fault = z.output<typeof fault>;
export type PodPlan = z.output<typeof podShape>;
export interface Plan {
  pods: PodPlan[];
}

export function kindOf({ call, does }: Pick<Fault, 'call' | 'does'>): FaultKind {
  if (isOneOf(criCalls, call)) return call === 'PullImage' && does === 'delay' ? 'delay-pull' : `${does}-cri`;
  return `${does === 'delay' ? 'delay' : 'fail'}-${isOneOf(cniCalls, call) ? 'cni' : 'csi'}`;
}

export function kindOfExhaustion(what: string): FaultKind {
  return what === 'memory' ? 'exhaust-memory' : 'fill-volume';
}

export function abilitiesOf({ pods }: Plan): Ability[] {
  const ofContainer = (each: ContainerPlan): (Ability | undefined | false)[] => [
    each.role === 'sidecar' && 'sidecars',
    each.preStop && 'sleep' in each.preStop && 'sleep-action',
    each.failingProbe?.graceSeconds !== undefined && 'probe-period',
    each.postStartSeconds !== undefined && 'poststart',
    each.restartsOnCode !== undefined && 'restart-rules',
  ];
  const ofPod = (each: PodPlan): (Ability | undefined | false)[] => [
    ...each.containers.flatMap(ofContainer),
    ...each.steps.map((step) => step.do),
    ...each.faults.map(kindOf),
    each.volume !== 'missing' && each.volume,
    each.static && 'static',
    each.owner && 'owners',
    each.exposed?.by === 'host-port' && 'host-port',
    each.needsLabel && 'unlabel',
    each.restartsOnResize && 'resize',
    each.exhausts && kindOfExhaustion(each.exhausts.what),
  ];
  return [...new Set(pods.flatMap(ofPod).filter((ability) => typeof ability === 'string'))];
}

function needsHelperPod({ volume, faults }: PodPlan): boolean {
  return volume === 'csi' || faults.some(({ call }) => isOneOf(criCalls, call));
}

export function mainOf({ containers }: PodPlan): ContainerPlan {
  return containers.find(({ name }) => name === 'main') as ContainerPlan;
}

export function nodeActionsOf({ pods }: Plan): NodeAction[] {
  return nodeActions.filter((action) => pods.some(({ steps }) => steps.some((each) => each.do === action)));
}

/** Of one width, since a fault is staged for every pod whose name begins so. */
export function podName(index: number): string {
  return `p${String(index + 1).padStart(2, '0')}`;
}

/** The plan's name for a pod of its round. An owner and a kubelet each add to it. */
export function planNameOf(history: History, pod: string): string {
  return history.short(pod).replace(/-.*/, '');
}

/** Why the API or the round would refuse it. */
export function flawsOf(plan: PodPlan): string[] {
  const { containers, steps, faults, volume, graceSeconds } = plan;
  const names = containers.map((each) => each.name);
  const firstApp = containers.findIndex(({ role }) => role === 'app');
  const serves = ({ ready, passingProbe, preStop }: ContainerPlan): unknown =>
    ready ?? passingProbe ?? (preStop && 'http' in preStop);
  const hasHookOrProbe = (each: ContainerPlan): unknown =>
    each.preStop ?? each.failingProbe ?? each.passingProbe ?? each.ready ?? each.postStartSeconds !== undefined;
  const forOrdinary = steps.find((each) => isOneOf(podActions, each.do));
  const forStatic = steps.find((each) => isOneOf(manifestActions, each.do));
  const stranger = steps.find(
    ({ at }) => !['created', 'finished'].includes(at.event) !== names.includes(at.container ?? ''),
  );
  const takes = (...wanted: string[]): Step | undefined => steps.find((each) => wanted.includes(each.do));
  const { owner, exposed, exhausts, restartPolicy } = plan;
  const flaws = [
    new Set(names).size < names.length && 'has two containers of one name',
    containers[firstApp]?.name !== 'main' && 'must have "main" as its first app container',
    containers.slice(firstApp).some(({ role }) => role !== 'app') && 'must list its app containers last',
    containers.filter(serves).length > 1 && 'has two containers that would serve on one port',
    containers.some((each) => each.role === 'init' && hasHookOrProbe(each)) &&
      'has an init container with a hook or a probe',
    containers.some(({ preStop }) => preStop && 'sleep' in preStop && preStop.sleep > graceSeconds) &&
      'has a preStop sleep that is longer than its grace period',
    stranger && `aims ${stranger.do} at a moment that it does not have`,
    plan.static && forOrdinary && `is static, so it cannot take ${forOrdinary.do}`,
    !plan.static && forStatic && `is not static, so it cannot take ${forStatic.do}`,
    plan.static &&
      (plan.held ?? volume ?? plan.restartPolicy !== 'Always') &&
      'is static, so it must have restartPolicy Always, no finalizer and no volume',
    plan.subPath && (volume ?? 'missing') === 'missing' && 'has a subPath and no volume',
    faults.some(({ call }) => isOneOf(csiCalls, call)) && volume !== 'csi' && 'has a CSI fault and no CSI volume',
    faults.some(({ call, nth }) => nth && !isOneOf(criCalls, call)) && 'has an nth call that is not to the runtime',
    plan.static &&
      (owner ?? exposed ?? plan.needsLabel) &&
      'is static, so it can have no owner, Service, host port or label',
    owner &&
      (owner === 'Job') === (restartPolicy === 'Always') &&
      `cannot have restartPolicy ${restartPolicy} under a ${owner}`,
    owner &&
      (plan.held ?? volume ?? faults[0] ?? exposed?.by === 'host-port') &&
      'has an owner, so it can have no finalizer, volume, fault or host port',
    takes('delete-namespace') && (owner ?? exposed) && 'has an owner or is exposed, so it cannot take delete-namespace',
    takes(...ownerActions) &&
      (owner ?? 'Job') === 'Job' &&
      'must have a Deployment or a StatefulSet to roll out or back',
    takes('open-flow') && exposed?.protocol !== 'UDP' && 'must be exposed over UDP to take open-flow',
    (takes('resize') ?? plan.restartsOnResize ?? exhausts?.what === 'memory') &&
      !plan.memory &&
      'has no memory limit to resize or exhaust',
    plan.restartsOnResize && restartPolicy === 'Never' && 'cannot restart on a resize under restartPolicy Never',
    exhausts?.what === 'volume' && !plan.scratch && 'has no scratch volume to fill',
    containers.some(({ restartsOnCode, role }) => restartsOnCode && (role !== 'app' || restartPolicy !== 'Never')) &&
      'has a restart rule that is not of an app container under restartPolicy Never',
  ];
  return flaws.filter((flaw) => typeof flaw === 'string');
}
