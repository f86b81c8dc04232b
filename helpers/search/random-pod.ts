/** Draws a pod, with no operation yet. */
import type { Ability } from './actions.js';
import type { Dice } from './dice.js';
import { type ContainerPlan, type PodPlan, flawsOf } from './plan.js';

/** It tells a kill that waited for it from one that was only slow. */
const longPeriodSeconds = 20;

export function randomPod(dice: Dice, name: string, abilities: Ability[]): PodPlan {
  const can = (ability: Ability): boolean => abilities.includes(ability);
  const graceSeconds = dice.pick([1, 2, 3, 5, 5, 8, 8, longPeriodSeconds, longPeriodSeconds]);
  const roles = [
    ...Array.from({ length: dice.pick([0, 1, 2, 3], (count) => [70, 19, 7, 4][count] ?? 0) }, () =>
      can('sidecars') && dice.chance(0.5) ? 'sidecar' : 'init',
    ),
    ...Array.from({ length: dice.pick([1, 2, 3], (count) => [82, 15, 3][count - 1] ?? 0) }, () => 'app' as const),
  ] as const;
  const containers = roles.map((role, index) => {
    const own = index === roles.indexOf('app') ? 'main' : `${role}${index + 1}`;
    return randomContainer(dice, { name: own, role }, graceSeconds, can);
  });
  const volumes = (['csi', 'csi', 'local'] as const).filter(can);
  const volume = volumes.length > 0 ? dice.maybe(0.15, dice.pick(volumes)) : undefined;
  return {
    name,
    restartPolicy: dice.pick(['Always', 'OnFailure', 'Never']),
    graceSeconds,
    containers,
    held: dice.maybe(0.12, true),
    volume,
    subPath: volume && dice.maybe(0.4, true),
    memory: dice.maybe(0.1, 'large'),
    scratch: dice.maybe(0.1, 'memory'),
    faults: [],
    steps: [],
    restSeconds: dice.pick([0, 2, 6]),
  };
}

/** A sound server that nothing is aimed at, so that a disruption always finds one pod in service. */
export function bystander(dice: Dice): PodPlan {
  return {
    name: 'pod',
    restartPolicy: 'Always',
    graceSeconds: longPeriodSeconds,
    containers: [{ name: 'main', role: 'app', ...(dice.chance(0.7) ? { onTerm: 'linger' } : { exitSeconds: 1 }) }],
    exposed: { by: 'service', protocol: 'TCP' },
    faults: [],
    steps: [],
    restSeconds: 6,
  };
}

/** Gives a pod that has its steps some more traits, each if it goes with the rest. */
export function addTraits(dice: Dice, pod: PodPlan, abilities: Ability[]): void {
  const mayAdd = (share: number, trait: Partial<PodPlan>): boolean => {
    const isAdded = dice.chance(share) && flawsOf({ ...pod, ...trait }).length === 0;
    if (isAdded) Object.assign(pod, trait);
    return isAdded;
  };
  if (abilities.includes('owners') && !pod.owner)
    mayAdd(0.12, { owner: pod.restartPolicy === 'Always' ? dice.pick(['Deployment', 'StatefulSet']) : 'Job' });
  if (abilities.includes('resize') && pod.memory) mayAdd(0.3, { restartsOnResize: true });
  if (abilities.includes('restart-rules')) {
    const withRule = (each: ContainerPlan): ContainerPlan =>
      each.role === 'app' ? { ...each, restartsOnCode: dice.pick([1, 3]) } : each;
    mayAdd(0.4, { containers: pod.containers.map(withRule) });
  }
  // Whether traffic follows a stop shows only in a pod that is slow to stop.
  if (!pod.exposed && mayAdd(0.25, { exposed: randomExposure(dice, abilities) }) && dice.chance(0.5))
    makeSlowToStop(pod);
}

export function randomExposure(dice: Dice, abilities: Ability[]): NonNullable<PodPlan['exposed']> {
  const by = abilities.includes('host-port') && dice.chance(0.25) ? 'host-port' : 'service';
  return { by, protocol: dice.pick(['TCP', 'UDP']) };
}

export function makeSlowToStop(pod: PodPlan): void {
  pod.graceSeconds = longPeriodSeconds;
  for (const each of pod.containers) Object.assign(each, { onTerm: 'linger', exitSeconds: undefined });
}

function randomContainer(
  dice: Dice,
  { name, role }: Pick<ContainerPlan, 'name' | 'role'>,
  graceSeconds: number,
  can: (ability: Ability) => boolean,
): ContainerPlan {
  const onTerm = dice.maybe(0.35, 'linger' as const);
  const stopping = { name, role, onTerm, exitSeconds: onTerm ? undefined : dice.maybe(0.5, dice.pick([0.5, 1, 3, 6])) };
  if (role === 'init') return { ...stopping, runSeconds: dice.pick([0, 0.5, 1, 3]), exitCode: dice.maybe(0.1, 1) };

  const serves = name === 'main';
  const hooks = [
    ...[1, 3, 600].map((exec) => ({ exec })),
    ...(serves ? [{ http: dice.pick([1, 3]) }] : []),
    ...(can('sleep-action') ? [{ sleep: Math.min(graceSeconds, dice.pick([1, 3])) }] : []),
  ];
  const probeKind = dice.pick(['liveness', 'startup']);
  const ownPeriod = can('probe-period') ? dice.maybe(0.6, dice.pick([2, 3, 10])) : undefined;
  const failingProbe = dice.maybe(0.1, { kind: probeKind, graceSeconds: ownPeriod });
  return {
    ...stopping,
    runSeconds: dice.maybe(role === 'app' ? 0.35 : 0.12, dice.pick([0, 0.5, 2, 5])),
    exitCode: dice.maybe(0.35, dice.pick([1, 3])),
    preStop: dice.maybe(0.25, dice.pick(hooks)),
    postStartSeconds: can('poststart') ? dice.maybe(0.08, dice.pick([0, 1, 3])) : undefined,
    ready: serves ? dice.maybe(0.15, dice.pick(['always', 'always', 'never'])) : undefined,
    failingProbe,
    passingProbe: serves && !failingProbe ? dice.maybe(0.1, probeKind) : undefined,
  };
}
