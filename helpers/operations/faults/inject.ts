import type { Alteration, FaultNeed } from '../../config/proofs.js';
import { readCniConfig } from '../../node/cni-config.js';
import type { Inspected } from '../../node/hosts.js';
import { messageOf } from '../../support/exit.js';
import { readControllerRole } from './controller-roles.js';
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

type Stack = Pick<Victim, 'kube' | 'workers'>;

const needs: Record<FaultNeed, { what: string; isMet: (stack: Stack) => Promise<boolean> }> = {
  runc: {
    what: 'containerd with runc',
    isMet: onWorkers(
      async (worker) => worker.layout.runtimeSocket.includes('containerd') && (await succeeds(worker, ['runc', '-v'])),
    ),
  },
  'host-local': {
    what: 'a network plugin that uses the host-local allocator',
    isMet: onWorkers(async ({ access, layout }) => (await readCniConfig(access, layout.cniConfig))?.leases),
  },
  systemd: {
    what: 'a kubelet and a runtime that are systemd services',
    isMet: onWorkers(({ layout }) => layout.kubeletUnit && layout.runtimeUnit),
  },
  logind: {
    what: 'logind on the nodes',
    isMet: onWorkers((worker) => succeeds(worker, ['busctl', 'status', 'org.freedesktop.login1'])),
  },
  jq: { what: 'jq on the nodes', isMet: onWorkers((worker) => succeeds(worker, ['jq', '--version'])) },
  'kubelet-kubeconfig': {
    what: 'a kubelet that names its kubeconfig',
    isMet: onWorkers(({ layout }) => layout.kubeletKubeconfig),
  },
  'controller-roles': {
    what: "a role for each of Kubernetes' controllers",
    isMet: async ({ kube }) => (await readControllerRole(kube, 'namespace-controller')) !== undefined,
  },
};

/** Why this stack cannot take the fault or remedy. Nothing if it can. It changes nothing. */
export async function whyUnavailable(alteration: Alteration, stack: Stack): Promise<string | undefined> {
  for (const need of alteration.needs)
    if (!(await needs[need].isMet(stack))) return `${alteration.name} needs ${needs[need].what}.`;
  return undefined;
}

function onWorkers(holds: (worker: Inspected) => unknown): (stack: Stack) => Promise<boolean> {
  return async ({ workers }) => (await Promise.all(workers.map(holds))).every(Boolean);
}

async function succeeds({ access }: Inspected, command: string[]): Promise<boolean> {
  return (await access.attempt(command)).code === 0;
}
