/** What a round of a hunt is to do: its pods, and the operations aimed at each. A replay file holds one. */
import { z } from 'zod';
import { momentEvents } from '../model/moments.js';

export const apiActions = ['delete', 'shorten', 'force', 'evict', 'delete-namespace', 'deadline'] as const;
const sandboxActions = ['stop-sandbox', 'kill-sandbox'] as const;
export const manifestActions = ['edit-manifest', 'remove-manifest'] as const;
export const nodeActions = [
  'restart-kubelet',
  'pause-kubelet',
  'restart-runtime',
  'cut-api',
  'reboot',
  'cut-power',
] as const;
export const actions = [...apiActions, ...sandboxActions, ...manifestActions, ...nodeActions] as const;
export const faultKinds = ['fail-cni', 'delay-cni', 'fail-csi', 'delay-csi'] as const;
export const cniCalls = ['add', 'del'] as const;
export const csiCalls = ['stage', 'publish', 'unpublish', 'unstage'] as const;

export type Action = (typeof actions)[number];
export type NodeAction = (typeof nodeActions)[number];
export type FaultKind = (typeof faultKinds)[number];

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
});

const step = z.strictObject({
  do: z.enum(actions),
  at: z.strictObject({ event: z.enum(momentEvents), container: name.optional(), nth: z.int().min(1).optional() }),
  afterMs: z.number().min(0).max(120_000).optional(),
  /** The shorter period, the time left to the deadline, or how long a disruption lasts. */
  seconds: wholeSeconds.optional(),
});

/** It holds from the first such call for this long. With `time-out` the work is done, and the answer is an error. */
const fault = z.strictObject({
  call: z.enum([...cniCalls, ...csiCalls]),
  does: z.enum(['fail', 'time-out', 'delay']),
  seconds: wholeSeconds,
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
    ),
});

export type ContainerPlan = z.output<typeof container>;
export type Step = z.output<typeof step>;
export type Fault = z.output<typeof fault>;
export type PodPlan = z.output<typeof podShape>;
export interface Plan {
  pods: PodPlan[];
}

/** What a cluster must be able, and allowed, to do. */
export type Ability =
  Action | FaultKind | 'static' | 'sidecars' | 'sleep-action' | 'probe-period' | 'poststart' | 'csi' | 'local';

export function isOneOf<T extends string>(list: readonly T[], word: string): word is T {
  return list.includes(word as T);
}

export function kindOf({ call, does }: Fault): FaultKind {
  return `${does === 'delay' ? 'delay' : 'fail'}-${isOneOf(cniCalls, call) ? 'cni' : 'csi'}`;
}

export function abilitiesOf({ pods }: Plan): Ability[] {
  const ofContainer = ({ role, preStop, failingProbe, postStartSeconds }: ContainerPlan): (Ability | false)[] => [
    role === 'sidecar' && 'sidecars',
    preStop !== undefined && 'sleep' in preStop && 'sleep-action',
    failingProbe?.graceSeconds !== undefined && 'probe-period',
    postStartSeconds !== undefined && 'poststart',
  ];
  const all = pods.flatMap(({ containers, steps, faults, volume = 'missing', static: isStatic = false }) => [
    ...containers.flatMap(ofContainer),
    ...steps.map((each) => each.do),
    ...faults.map(kindOf),
    volume !== 'missing' && volume,
    isStatic && ('static' as const),
  ]);
  return [...new Set(all.filter((ability) => ability !== false))];
}

export function nodeActionsOf({ pods }: Plan): NodeAction[] {
  return nodeActions.filter((action) => pods.some(({ steps }) => steps.some((each) => each.do === action)));
}

/** Of one width, since a fault is staged for every pod whose name begins so. */
export function podName(index: number): string {
  return `p${String(index + 1).padStart(2, '0')}`;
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
  const forOrdinary = steps.find((each) => isOneOf([...apiActions, ...sandboxActions], each.do));
  const forStatic = steps.find((each) => isOneOf(manifestActions, each.do));
  const stranger = steps.find(
    ({ at }) => !['created', 'finished'].includes(at.event) !== names.includes(at.container ?? ''),
  );
  const flaws = [
    new Set(names).size < names.length && 'has two containers of one name',
    containers[firstApp]?.name !== 'main' && 'must have "main" as its first app container',
    containers.slice(firstApp).some(({ role }) => role !== 'app') && 'must list its app containers last',
    containers.filter(serves).length > 1 && 'has two containers that would serve on one port',
    containers.some((each) => each.role === 'init' && hasHookOrProbe(each)) &&
      'has an init container with a hook or a probe',
    containers.some(({ preStop }) => preStop && 'sleep' in preStop && preStop.sleep > graceSeconds) &&
      'has a preStop sleep that is longer than its period',
    stranger && `aims ${stranger.do} at a moment that it does not have`,
    plan.static && forOrdinary && `is static, so it cannot take ${forOrdinary.do}`,
    !plan.static && forStatic && `is not static, so it cannot take ${forStatic.do}`,
    plan.static &&
      (plan.held ?? volume ?? plan.restartPolicy !== 'Always') &&
      'is static, so it must have restartPolicy Always, no finalizer and no volume',
    plan.subPath && (volume ?? 'missing') === 'missing' && 'has a subPath and no volume',
    faults.some(({ call }) => isOneOf(csiCalls, call)) && volume !== 'csi' && 'has a CSI fault and no CSI volume',
  ];
  return flaws.filter((flaw) => typeof flaw === 'string');
}
