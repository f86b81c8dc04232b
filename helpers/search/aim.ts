/** Draws a pod that is shaped so that one operation can meet it in one state. */
import type { CriCall } from '../history/states.js';
import {
  type Ability,
  type Action,
  type FaultKind,
  exhaustions,
  isOneOf,
  manifestActions,
  markActions,
  nodeActions,
  ownerActions,
  pluginFaults,
  runtimeFaults,
} from './actions.js';
import type { Pair, PodState } from './coverage.js';
import type { Dice } from './dice.js';
import { type Fault, type PodPlan, mainOf } from './plan.js';
import { addTraits, randomExposure, randomPod, makeSlowToStop } from './random-pod.js';
import { type When, letAppContainersStart, steerInto, stepOf, stopOf } from './steer.js';

interface Aiming {
  dice: Dice;
  pod: PodPlan;
  abilities: Ability[];
}

/** How long a pod is left alone for what is slow to show. */
const restSeconds = {
  /** A kubelet measures volumes, and then looks for pods to evict. */
  eviction: 30,
  /** A node and a status have to be seen to disagree for half a minute. */
  disagreement: 50,
  /** Five runs, with their back-offs. */
  crashLoop: 85,
};

const callsIn: Partial<Record<PodState, CriCall['call'][]>> = {
  unstarted: ['RunPodSandbox', 'PodSandboxStatus', 'CreateContainer', 'StartContainer'],
  'between-runs': ['CreateContainer', 'StartContainer', 'ContainerStatus'],
  running: ['StopContainer', 'StopContainer', 'ExecSync', 'ContainerStatus', 'UpdateContainerResources'],
  stopped: ['StopPodSandbox', 'RemoveContainer'],
};

export function aimedPod(dice: Dice, { operation, state }: Pair, abilities: Ability[]): PodPlan {
  const pod = randomPod(dice, 'pod', abilities);
  const aiming = { dice, pod, abilities };
  if (isOneOf(pluginFaults, operation)) aimPluginFault(aiming, operation, state);
  else if (isOneOf(runtimeFaults, operation)) aimRuntimeFault(aiming, operation, state);
  else if (isOneOf(exhaustions, operation)) aimExhaustion(aiming, operation, state);
  else aimAction(aiming, operation, state);
  // The namespace controller backs off for a minute from a pod that is held.
  if (pod.steps.some((step) => step.do === 'delete-namespace')) pod.held = undefined;
  addTraits(dice, pod, abilities);
  return pod;
}

function aimAction(aiming: Aiming, action: Action, state: PodState): void {
  const { dice, pod, abilities } = aiming;
  const mayBeStatic = abilities.includes('static') && isOneOf(nodeActions, action) && state !== 'finished';
  const isStatic = isOneOf(manifestActions, action) || (mayBeStatic && dice.chance(0.2));
  const plain = { restartPolicy: 'Always', held: undefined, volume: undefined, subPath: undefined } as const;
  if (isStatic) Object.assign(pod, plain, { static: true });
  const when = steerInto(state, pod, dice, abilities);
  pod.steps.push(stepOf(dice, action, when));

  if (isOneOf(ownerActions, action)) Object.assign(pod, plain, { owner: dice.pick(['Deployment', 'StatefulSet']) });
  if (action === 'open-flow') pod.exposed = { ...randomExposure(dice, abilities), protocol: 'UDP' };
  if (action === 'resize') {
    pod.memory = dice.pick(['small', 'small', 'large']);
    pod.restSeconds = restSeconds.disagreement;
  }
  // Which period was given shows only in a process that outlasts the shorter one.
  if (['shorten', 'force', 'edit-manifest'].includes(action) && state !== 'stopped' && dice.chance(0.4))
    makeSlowToStop(pod);
  // A kubelet compares its pods with its Node object when it starts.
  if (isOneOf(markActions, action) && abilities.includes('restart-kubelet') && dice.chance(0.8))
    pod.steps.push(stepOf(dice, 'restart-kubelet', later(when, 1000)));
  if (dice.chance(0.2)) addStop(aiming, later(when, dice.upTo(2500)));
}

function aimPluginFault(aiming: Aiming, kind: FaultKind, state: PodState): void {
  const { dice, pod } = aiming;
  const [before, after] = kind.endsWith('cni')
    ? [['add'] as const, ['del'] as const]
    : [['stage', 'publish'] as const, ['unpublish', 'unstage'] as const];
  const call = dice.pick<Fault['call']>(state === 'unstarted' ? before : after);
  const does = kind.startsWith('delay') ? 'delay' : call === 'del' ? 'fail' : dice.pick(['fail', 'time-out']);
  pod.faults.push({ call, does, seconds: dice.pick([1, 3, 5]) });
  if (kind.endsWith('csi')) pod.volume = 'csi';
  // Half of these are also stopped while the call is held up.
  if (dice.chance(0.5)) addStop(aiming, { at: { event: 'created' }, afterMs: 1000 + dice.upTo(4000) });
}

function aimRuntimeFault(aiming: Aiming, kind: FaultKind, state: PodState): void {
  const { dice, pod, abilities } = aiming;
  const calls = callsIn[state]?.filter((call) => call !== 'UpdateContainerResources' || abilities.includes('resize'));
  const call = kind === 'delay-pull' ? 'PullImage' : dice.pick(calls ?? []);
  const does = kind === 'fail-cri' ? 'fail' : kind === 'time-out-cri' ? 'time-out' : 'delay';
  // A large image takes longer than a period.
  const fault: Fault = { call, does, seconds: dice.pick(call === 'PullImage' ? [10, 60, 60] : [1, 3, 8]) };
  pod.faults.push(fault);
  let when: When = { at: { event: 'created' }, afterMs: 1000 + dice.upTo(4000) };
  if (state === 'between-runs' || state === 'running') when = steerInto(state, pod, dice, abilities);
  if (state === 'between-runs') fault.nth = call === 'PullImage' ? 2 : pod.containers.length + 1;
  if (call === 'ExecSync') mainOf(pod).preStop = { exec: dice.pick([1, 3]) };
  if (call === 'UpdateContainerResources') {
    pod.memory = 'small';
    pod.steps.push(stepOf(dice, 'resize', when));
    pod.restSeconds = restSeconds.disagreement;
  } else if (dice.chance(fault.seconds > 10 ? 0.9 : 0.5)) addStop(aiming, when);
}

function aimExhaustion({ dice, pod, abilities }: Aiming, kind: FaultKind, state: PodState): void {
  const what = kind === 'exhaust-memory' ? 'memory' : 'volume';
  pod.exhausts = { what, after: state === 'draining' ? 'term' : 'start' };
  if (what === 'memory') pod.memory = 'small';
  else pod.scratch = dice.pick(['disk', 'disk', 'memory']);
  if (state === 'draining') {
    steerInto(state, pod, dice, abilities);
    return;
  }
  letAppContainersStart(pod);
  mainOf(pod).runSeconds = undefined;
  const loops = what === 'memory' && pod.restartPolicy !== 'Never';
  pod.restSeconds = loops ? restSeconds.crashLoop : restSeconds.eviction;
  // More memory is the usual cure.
  if (loops && abilities.includes('resize') && dice.chance(0.3))
    pod.steps.push(stepOf(dice, 'resize', { at: { event: 'start', container: 'main', nth: 2 }, afterMs: 4000 }));
}

function addStop({ dice, pod, abilities }: Aiming, when: When): void {
  pod.steps.push(stepOf(dice, stopOf(dice, pod, abilities), when));
}

function later({ at, afterMs = 0 }: When, byMs: number): When {
  return { at, afterMs: afterMs + byMs };
}
