import { controllers } from './controllers.js';
import { hasNodeScript, installNodeScript } from './node-script.js';
import type { Victim } from './victim.js';

/** Breaks the cluster for good: nothing undoes a fault. */
export async function injectFault(fault: string, victim: Victim): Promise<void> {
  if (hasNodeScript(fault)) await Promise.all(victim.workers.map((worker) => installNodeScript(fault, worker)));
  await controllers[fault]?.(victim);
}
