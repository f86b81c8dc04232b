import { defaultKubernetesVersion } from '../cluster/own-cluster.js';
import type { Settings } from '../config/schema.js';
import { flagName } from '../config/settings.js';
import { redact } from '../support/redact.js';

const repeated = [
  'context',
  'kubeconfig',
  'nodeDriver',
  'nodes',
  'kubernetesVersion',
  'image',
  'kindConfig',
  'setup',
  'engine',
  'runtime',
  'witnessImage',
  'csiImage',
  'storageClass',
] as const;
const lists = ['suite', 'workload', 'leaveOut', 'allowEgress', 'load'] as const;

/** The flags, bar the selection, that make the same run again. */
export function againFlags(settings: Settings, seed: number, configFile?: string): string[] {
  const { context, image, allowDisruption, drain, strict, repeat, inCluster } = settings;
  const kubernetesVersion =
    settings.kubernetesVersion ?? (context === undefined && image === undefined ? defaultKubernetesVersion : undefined);
  const values = { ...settings, kubernetesVersion, context: inCluster ? undefined : context };
  const flags = [
    ...repeated.map((key) => values[key] !== undefined && [flagName(key), values[key]]),
    allowDisruption && ['--allow-disruption', ...(Array.isArray(allowDisruption) ? [allowDisruption.join(',')] : [])],
    inCluster && ['--in-cluster'],
    drain && ['--drain'],
    strict && ['--strict'],
    configFile !== undefined && ['--config', configFile],
    ...lists.flatMap((key) => settings[key].map((item) => [flagName(key), item])),
    repeat > 1 && ['--repeat', String(repeat)],
    ['--seed', String(seed)],
  ];
  return flags.flatMap((words) => words || []).map(redact);
}
