import { join } from 'shlex';
import type { Settings } from '../config/schema.js';

/** How the user called podlife. */
export interface Invocation {
  settings: Settings;
  configFile?: string;
}

/** A label that every node has. */
const everyNode = 'kubernetes.io/hostname';

/** The `clean` that reaches the same cluster, and all its nodes by the dead run's driver if that is known. */
export function repairCommand({ settings, configFile }: Invocation, deadDriver?: string): string {
  const driver = deadDriver ?? settings.nodeDriver;
  const flags = {
    '--context': settings.inCluster ? 'NAME' : settings.context,
    '--kubeconfig': settings.kubeconfig,
    '--config': configFile,
    '--node-driver': driver,
    '--witness-image': driver === 'pod' ? settings.witnessImage : undefined,
    // A run also changes nodes outside its selector, which a configuration file would apply again.
    '--nodes': settings.nodes !== undefined && (configFile ?? process.env.PODLIFE_CONFIG) ? everyNode : undefined,
  };
  return join(['podlife', 'clean', ...Object.entries(flags).flatMap(([flag, value]) => (value ? [flag, value] : []))]);
}
