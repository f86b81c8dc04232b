import type { Inspected } from './hosts.js';
import { scriptCommand } from './node-access.js';
import type { CommandResult } from './session.js';

/** Where a pod has a persistent volume on its node. */
export interface VolumePlace {
  podUid: string;
  volume: string;
  /** The kubelet mounts no such volume under the pod's folder. */
  hostPath?: string;
}

export function runMarkScript(host: Inspected, action: 'write' | 'find', place: VolumePlace): Promise<CommandResult> {
  const args = [action, host.layout.kubeletRoot, place.podUid, place.volume, place.hostPath ?? ''];
  return host.access.attempt(scriptCommand('volume-mark', args));
}
