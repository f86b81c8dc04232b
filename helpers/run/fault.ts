/** `--fault`, which breaks podlife's own cluster as `prove` does, so that a user can see a run or a hunt notice. */
import { type Proofs, readProofs } from '../config/proofs.js';
import type { Settings } from '../config/schema.js';
import type { Testbed } from '../fixtures/testbed.js';
import { inject, whyUnavailable } from '../operations/faults/inject.js';
import type { Undo, Victim } from '../operations/faults/victim.js';
import { Refusal } from '../support/exit.js';

export type Fault = Proofs['faults'][number];

export function faultNamed(name: string | undefined, { context }: Settings): Fault | undefined {
  if (name === undefined) return undefined;
  const { faults } = readProofs();
  const fault = faults.find((each) => each.name === name);
  if (!fault)
    throw new Refusal(`There is no fault "${name}". The faults are: ${faults.map((each) => each.name).join(', ')}.`);
  if (context !== undefined) throw new Refusal("--fault breaks a cluster, so it is only for podlife's own.");
  return fault;
}

export async function victimOf({ target, hosts, signal }: Testbed, onError: Victim['onError']): Promise<Victim> {
  const workers = await Promise.all(target.workers.map((node) => hosts.inspect(node)));
  return { kube: target.kube, workers, signal, onError };
}

export async function injectFault(fault: Fault, victim: Victim): Promise<Undo> {
  const lack = await whyUnavailable(fault, victim);
  if (lack !== undefined) throw new Refusal(lack);
  return inject([fault.name], victim);
}
