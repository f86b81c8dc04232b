/** Shapes a pod so that it comes into a state, and times a step from there. */
import { type Ability, type Action, manifestActions } from './actions.js';
import type { PodState } from './coverage.js';
import type { Dice } from './dice.js';
import { type ContainerPlan, type PodPlan, type Step, mainOf } from './plan.js';

export type When = Pick<Step, 'at' | 'afterMs'>;

/** Changes the pod so that it comes into this state, and says when it has. */
export function steerInto(state: PodState, pod: PodPlan, dice: Dice, abilities: Ability[]): When {
  const main = mainOf(pod);
  const soon = (mostMs: number): number | undefined => dice.maybe(0.7, dice.upTo(mostMs));
  const on = (event: Step['at']['event'], { name }: ContainerPlan, mostMs: number, nth?: number): When => ({
    at: { event, container: name, nth },
    afterMs: soon(mostMs),
  });
  const stopFirst = (): void => {
    main.runSeconds = undefined;
    pod.steps.push(stepOf(dice, stopOf(dice, pod, abilities, ['delete', 'delete', 'evict']), on('start', main, 2000)));
  };
  if (state !== 'unstarted') letAppContainersStart(pod);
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

export function letAppContainersStart({ containers }: PodPlan): void {
  for (const each of containers) {
    if (each.role === 'init') each.exitCode = undefined;
    if (each.role === 'sidecar' && each.failingProbe?.kind === 'startup') each.failingProbe = undefined;
    if (each.role === 'sidecar' && each.runSeconds !== undefined) each.runSeconds = Math.max(each.runSeconds, 5);
  }
}

export function stopOf(
  dice: Dice,
  pod: PodPlan,
  abilities: Ability[],
  among: readonly Action[] = ['delete', 'shorten', 'force', 'evict', 'deadline'],
): Action {
  return dice.pick((pod.static ? manifestActions : among).filter((action) => abilities.includes(action)));
}

export function stepOf(dice: Dice, action: Action, when: When): Step {
  const seconds: Partial<Record<Action, number>> = {
    shorten: dice.pick([1, 3]),
    deadline: dice.pick([1, 3]),
    'restart-kubelet': dice.maybe(0.5, dice.pick([2, 6])),
    'pause-kubelet': dice.pick([3, 8]),
    'cut-api': dice.pick([4, 8]),
    'pause-shim': dice.pick([3, 8]),
    unlabel: 12,
    taint: 12,
    reconfigure: dice.pick([3, 10]),
    // A kubelet looks for pods to evict every ten seconds.
    'evict-soft': 25,
    'evict-hard': 15,
  };
  return { do: action, ...when, seconds: seconds[action] };
}
