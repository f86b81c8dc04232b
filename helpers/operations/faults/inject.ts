import { messageOf } from '../../support/exit.js';
import { controllers } from './controllers.js';
import { hasNodeScript, installNodeScript, runNodeScript } from './node-script.js';
import { podControllers } from './pod-controllers.js';
import { remedies } from './remedies.js';
import type { Undo, Victim } from './victim.js';

/** Applies faults or remedies, and gives the step that undoes them. If it throws, the cluster is fit for nothing. */
export async function inject(names: string[], victim: Victim): Promise<Undo> {
  const stopped = new AbortController();
  const acting = { ...victim, signal: AbortSignal.any([victim.signal, stopped.signal]) };
  const steps: Undo[] = [];
  // One at a time, and undone backwards, since two may wrap the same program.
  for (const name of names) {
    for (const worker of hasNodeScript(name) ? victim.workers : []) {
      await installNodeScript(name, worker);
      steps.push(() => runNodeScript(name, worker, 'undo'));
      await runNodeScript(name, worker, 'inject');
    }
    await (controllers[name] ?? podControllers[name] ?? remedies[name])?.(acting, (step) => steps.push(step));
  }
  return async () => {
    stopped.abort();
    const failures: string[] = [];
    for (const step of steps.toReversed()) await step().catch((error: unknown) => failures.push(messageOf(error)));
    if (failures.length > 0) throw new Error(`Could not undo ${names.join(', ')}: ${failures.join('; ')}`);
  };
}
