import { existsSync } from 'node:fs';
import { quote } from 'shlex';
import { manifestText } from '../../kube/manifest.js';
import { readCniConfig } from '../../node/cni-config.js';
import type { Worker } from './victim.js';

/** On the node's own disk, so that a fault outlasts a reboot. */
export const installedScript = '/opt/podlife-fault/fault';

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

export async function installNodeScript(fault: string, { access, layout }: Worker): Promise<void> {
  const script = nodeScript(fault, {
    kubelet_root: layout.kubeletRoot,
    kubelet_unit: layout.kubeletUnit,
    runtime_unit: layout.runtimeUnit,
    cni_bin: layout.cniBin.join(':'),
    leases: (await readCniConfig(access, layout.cniConfig))?.leases,
  });
  await access.writeFile(installedScript, script, '755');
  await access.run(['bash', '-e', installedScript, 'inject']);
}
