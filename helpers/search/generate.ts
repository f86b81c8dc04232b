/** Draws the rounds of a hunt. Each pod is shaped so that one operation can meet it in one state. */
import { type Counts, type Pair, type PodState, keyOf, possiblePairs } from './coverage.js';
import { Dice } from './dice.js';
import {
  type Ability,
  type Action,
  type ContainerPlan,
  type Fault,
  type FaultKind,
  type Plan,
  type PodPlan,
  type Step,
  faultKinds,
  isOneOf,
  manifestActions,
  nodeActions,
  podName,
} from './plan.js';
import { longPeriodSeconds, randomPod } from './random-pod.js';

export interface Drawing {
  /** The seed and the round's number. */
  key: string;
  pods: number;
  abilities: Ability[];
  /** Pairs are favoured by how low these are. */
  counts: Counts;
}

/** Lateness can be judged closely only on a node that is left in peace. */
const nodeActionsARound = [0, 0, 0, 0, 1, 1, 1, 1, 2];
/** A CSI driver costs as much to start as several pods. */
const shareWithCsi = 0.3;
/** So does the deletion of a namespace. */
const namespaceWeight = 0.4;

export function generate({ key, pods, counts, ...given }: Drawing): Plan & { aims: Pair[] } {
  const dice = new Dice(key);
  const withCsi = dice.chance(shareWithCsi);
  const abilities = given.abilities.filter((ability) => withCsi || !ability.endsWith('csi'));
  const pairs = possiblePairs(abilities);
  const aims: Pair[] = [];
  const weightOf = (pair: Pair): number =>
    (pair.operation === 'delete-namespace' ? namespaceWeight : 1) /
    (1 + (counts[keyOf(pair)] ?? 0) + aims.filter((aim) => keyOf(aim) === keyOf(pair)).length) ** 2;
  const onNode = pairs.filter(({ operation }) => isOneOf(nodeActions, operation));
  const disruptions = onNode.length > 0 ? dice.pick(nodeActionsARound) : 0;
  while (aims.length < pods) {
    const unused = onNode.filter(({ operation }) => !aims.some((aim) => aim.operation === operation));
    const choices =
      aims.length < disruptions && unused.length > 0 ? unused : pairs.filter((pair) => !onNode.includes(pair));
    aims.push(dice.pick(choices, weightOf));
  }
  // Pods start in this order, and a disruption should find some of them early in their lives and some late.
  aims.push(...aims.splice(0, dice.upTo(pods - 1)));
  return { pods: aims.map((aim, index) => aimedPod(dice, podName(index), aim, abilities)), aims };
}

function aimedPod(dice: Dice, name: string, { operation, state }: Pair, abilities: Ability[]): PodPlan {
  const pod = randomPod(dice, name, abilities);
  const mayBeStatic = abilities.includes('static') && isOneOf(nodeActions, operation) && state !== 'finished';
  if (isOneOf(manifestActions, operation) || (mayBeStatic && dice.chance(0.2)))
    Object.assign(pod, {
      static: true,
      restartPolicy: 'Always',
      held: undefined,
      volume: undefined,
      subPath: undefined,
    });
  if (isOneOf(faultKinds, operation)) {
    pod.faults.push(faultAt(dice, operation, state));
    if (operation.endsWith('csi')) pod.volume = 'csi';
    // Half of these are also stopped while the call is held up.
    if (dice.chance(0.5))
      pod.steps.push(
        stepOf(dice, stopOf(dice, pod, abilities), { at: { event: 'created' }, afterMs: 1000 + dice.upTo(4000) }),
      );
  } else {
    const when = steerInto(state, pod, dice, abilities);
    pod.steps.push(stepOf(dice, operation, when));
    // Which period was given shows only in a process that outlasts the shorter one.
    if (['shorten', 'force', 'edit-manifest'].includes(operation) && state !== 'stopped' && dice.chance(0.4)) {
      pod.graceSeconds = longPeriodSeconds;
      for (const each of pod.containers) Object.assign(each, { onTerm: 'linger', exitSeconds: undefined });
    }
    // A second operation follows hard on the first.
    if (dice.chance(0.2))
      pod.steps.push(
        stepOf(dice, stopOf(dice, pod, abilities), { ...when, afterMs: (when.afterMs ?? 0) + dice.upTo(2500) }),
      );
  }
  // The namespace controller backs off for a minute from a pod that is held.
  if (pod.steps.some((step) => step.do === 'delete-namespace')) pod.held = undefined;
  return pod;
}

type When = Pick<Step, 'at' | 'afterMs'>;

/** Changes the pod so that it comes into this state, and says when it has. */
function steerInto(state: PodState, pod: PodPlan, dice: Dice, abilities: Ability[]): When {
  const main = pod.containers.find(({ name }) => name === 'main') as ContainerPlan;
  const soon = (mostMs: number): number | undefined => dice.maybe(0.7, dice.upTo(mostMs));
  const on = (event: Step['at']['event'], { name }: ContainerPlan, mostMs: number, nth?: number): When => ({
    at: { event, container: name, nth },
    afterMs: soon(mostMs),
  });
  const stopFirst = (): void => {
    main.runSeconds = undefined;
    pod.steps.push(stepOf(dice, stopOf(dice, pod, abilities, ['delete', 'delete', 'evict']), on('start', main, 2000)));
  };
  if (state !== 'unstarted') clearTheWay(pod);
  switch (state) {
    case 'unstarted':
      if (!pod.static && dice.chance(0.2)) Object.assign(pod, { volume: 'missing', subPath: undefined });
      return { at: { event: 'created' }, afterMs: soon(pod.volume === 'missing' ? 4000 : 1200) };
    case 'init': {
      if (!pod.containers.some(({ role }) => role === 'init'))
        pod.containers.splice(dice.upTo(pod.containers.indexOf(main)), 0, { name: 'init', role: 'init' });
      const init = dice.pick(pod.containers.filter(({ role }) => role === 'init'));
      init.runSeconds = dice.pick([2, 4]);
      return dice.chance(0.25) ? on('exit', init, 0) : on('start', init, 1500);
    }
    case 'poststart':
      Object.assign(main, { postStartSeconds: dice.pick([3, 3, 15]), runSeconds: undefined });
      return on('poststart-start', main, 1500);
    case 'running':
      main.runSeconds = dice.maybe(0.3, dice.pick([2, 5]));
      return on('start', main, 3000);
    case 'between-runs':
      pod.containers = pod.containers.filter((each) => each.role !== 'app' || each === main);
      if (pod.restartPolicy === 'Never') pod.restartPolicy = 'OnFailure';
      Object.assign(main, {
        runSeconds: dice.pick([0, 0.5]),
        exitCode: pod.restartPolicy === 'Always' ? main.exitCode : 1,
      });
      return on('exit', main, 1500, dice.maybe(0.5, 2));
    case 'prestop':
      main.preStop = { exec: dice.pick([3, 3, 600]) };
      pod.graceSeconds = Math.max(pod.graceSeconds, 8);
      stopFirst();
      return on('prestop-start', main, 2000);
    case 'draining':
      Object.assign(
        main,
        dice.chance(0.6) ? { onTerm: 'linger', exitSeconds: undefined } : { onTerm: undefined, exitSeconds: 6 },
      );
      pod.graceSeconds = Math.max(pod.graceSeconds, 5);
      stopFirst();
      return on('term', main, 2500);
    case 'stopped':
      Object.assign(main, { onTerm: undefined, exitSeconds: undefined, preStop: undefined });
      pod.containers = pod.containers.filter((each) => each.role === 'init' || each === main);
      stopFirst();
      return on('exit', main, 300);
    case 'finished':
      if (pod.restartPolicy === 'Always') pod.restartPolicy = 'Never';
      for (const app of pod.containers.filter(({ role }) => role === 'app'))
        Object.assign(app, {
          runSeconds: dice.pick([0, 0.5, 2]),
          exitCode: pod.restartPolicy === 'Never' ? app.exitCode : undefined,
        });
      return { at: { event: 'finished' }, afterMs: soon(2000) };
  }
}

/** So that the app containers are reached. */
function clearTheWay({ containers }: PodPlan): void {
  for (const each of containers) {
    if (each.role === 'init') each.exitCode = undefined;
    if (each.role === 'sidecar' && each.failingProbe?.kind === 'startup') each.failingProbe = undefined;
    if (each.role === 'sidecar' && each.runSeconds !== undefined) each.runSeconds = Math.max(each.runSeconds, 5);
  }
}

function stopOf(
  dice: Dice,
  pod: PodPlan,
  abilities: Ability[],
  among: readonly Action[] = ['delete', 'shorten', 'force', 'evict', 'deadline'],
): Action {
  return dice.pick((pod.static ? manifestActions : among).filter((action) => abilities.includes(action)));
}

function stepOf(dice: Dice, action: Action, when: When): Step {
  const seconds: Partial<Record<Action, number>> = {
    shorten: dice.pick([1, 3]),
    deadline: dice.pick([1, 3]),
    'restart-kubelet': dice.maybe(0.5, dice.pick([2, 6])),
    'pause-kubelet': dice.pick([3, 8]),
    'cut-api': dice.pick([4, 8]),
  };
  return { do: action, ...when, seconds: seconds[action] };
}

function faultAt(dice: Dice, kind: FaultKind, state: PodState): Fault {
  const [before, after] = kind.endsWith('cni')
    ? [['add'] as const, ['del'] as const]
    : [['stage', 'publish'] as const, ['unpublish', 'unstage'] as const];
  const call = dice.pick<Fault['call']>(state === 'unstarted' ? before : after);
  const does = kind.startsWith('delay') ? 'delay' : call === 'del' ? 'fail' : dice.pick(['fail', 'time-out']);
  return { call, does, seconds: dice.pick([1, 3, 5]) };
}
