import { existsSync } from 'node:fs';
import { dirname } from 'node:path/posix';
import { quote } from 'shlex';
import { manifestText } from '../../kube/manifest.js';
import type { Pod } from '../../kube/objects.js';
import { readCniConfig } from '../../node/cni-config.js';
import type { Inspected } from '../../node/hosts.js';
import type { Victim } from './victim.js';

/** On the node's own disk, so that a fault outlasts a reboot. */
function installedScript(fault: string): string {
  return `/opt/podlife-fault/${fault}/fault`;
}

export function hasNodeScript(fault: string): boolean {
  return existsSync(new URL(import.meta.resolve(`#manifests/faults/${fault}.sh`)));
}

/** A program that runs the function of `manifests/faults/FAULT.sh` that its first argument names. */
export function nodeScript(fault: string, variables: Record<string, string | undefined>): string {
  return [
    '#!/bin/bash',
    ...Object.entries(variables).map(([name, value = '']) => `${name}=${quote(value)}`),
    manifestText('faults/common.sh'),
    manifestText(`faults/${fault}.sh`),
    '"$@"\n',
  ].join('\n');
}

/** Puts the script on the node. It does nothing until its `inject` is run. */
export async function installNodeScript(fault: string, { access, layout }: Inspected): Promise<void> {
  const network = await readCniConfig(access, layout.cniConfig);
  const script = nodeScript(fault, {
    kubelet_root: layout.kubeletRoot,
    kubelet_unit: layout.kubeletUnit,
    kubelet_kubeconfig: layout.kubeletKubeconfig,
    runtime_unit: layout.runtimeUnit,
    cni_bin: layout.cniBin.join(':'),
    cni_config: network?.file,
    leases: network?.leases,
  });
  await access.run(['rm', '-rf', dirname(installedScript(fault))]);
  await access.writeFile(installedScript(fault), script, '755');
}

export async function runNodeScript(fault: string, { access }: Inspected, step: 'inject' | 'undo'): Promise<void> {
  await access.run(['bash', '-e', installedScript(fault), step]);
}

/** Calls a function of the script on the pod's node, and gives what it prints. Nothing if that is no worker. */
export async function callOnNodeOf(
  { workers }: Victim,
  pod: Pod,
  fault: string,
  call: string[],
): Promise<string | undefined> {
  const worker = workers.find(({ access }) => access.name === pod.spec?.nodeName);
  return worker?.access.run([installedScript(fault), ...call]);
}
