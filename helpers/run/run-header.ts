import { createHash, randomInt } from 'node:crypto';
import { createRequire } from 'node:module';
import { resolve } from 'node:path';
import { defaultKubernetesVersion } from '../cluster/versions.js';
import type { Application } from '../config/manifests/application.js';
import type { Settings } from '../config/schema.js';
import { flagName, shardNumbers } from '../config/settings.js';
import { formatVersion } from '../history/entries.js';
import type { RunHeader } from '../history/results.js';
import { redact } from '../support/redact.js';
import type { Tested } from './open-cluster.js';
import { describeCluster, unhealthyBefore } from './preflight.js';

const dayMs = 86_400_000;

export const podlifeVersion = (createRequire(import.meta.url)('podlife/package.json') as { version: string }).version;

/** What is known of a run before its first scenario. */
export async function describeRun(
  tested: Tested,
  name: string,
  startedAt: Date,
  configFile?: string,
): Promise<RunHeader> {
  const { settings, target } = tested.testbed;
  const { quick, only, skip, repeat, strict, require, knownIssues, suite } = settings;
  const shard = shardNumbers(settings);
  // Shards of one run are matched by their seed, so without --seed they derive it from the date.
  const seed = settings.seed ?? (shard ? Math.floor(startedAt.getTime() / dayMs) : randomInt(10_000));
  const group = createHash('sha256')
    .update(JSON.stringify([quick, only, skip, repeat, target.version]))
    .digest('hex')
    .slice(0, 12);
  return {
    formatVersion,
    runId: name,
    podlifeVersion,
    startedAt: startedAt.toISOString(),
    seed,
    repeat,
    shard: shard && { ...shard, group },
    cluster: await describeCluster(tested),
    judging: {
      strict,
      require,
      skip,
      knownIssues,
      suites: suite.map((file) => resolve(file)),
      againFlags: againFlags(settings, seed, configFile),
    },
    unhealthyBefore: await unhealthyBefore(tested),
  };
}

export function describeApplication({ notes, workloads }: Application): Pick<RunHeader, 'copyNotes' | 'workloads'> {
  return {
    copyNotes: notes,
    workloads: workloads.map(({ id, kind, name, sources }) => ({
      id,
      title: `${kind}/${name}`,
      source: sources?.object,
    })),
  };
}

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

/** What podlife's own process has used so far. */
export function ownUsage(): { cpuMs: number; peakMemoryMb: number } {
  const { userCPUTime, systemCPUTime, maxRSS } = process.resourceUsage();
  return { cpuMs: Math.round((userCPUTime + systemCPUTime) / 1000), peakMemoryMb: Math.round(maxRSS / 1024) };
}
