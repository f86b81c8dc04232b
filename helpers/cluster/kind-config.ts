import { open } from 'node:fs/promises';
import { buffer } from 'node:stream/consumers';
import semver from 'semver';
import { parse, parseAllDocuments, visit } from 'yaml';
import { z } from 'zod';
import { manifestText } from '../kube/manifest.js';
import { Refusal, messageOf } from '../support/exit.js';
import { expandsTooFar } from '../support/expanded-size.js';
import { decodeText } from '../support/text.js';
import { tail } from './command.js';
import type { NewNodes } from './inotify.js';

const maxBytes = 1024 * 1024;

// Only what podlife reads or merges. kind judges the rest.
const nodeSchema = z.looseObject({
  role: z.enum(['control-plane', 'worker']).nullish(),
  image: z.string().nullish(),
  labels: z.record(z.string(), z.unknown()).nullish(),
  extraMounts: z.array(z.unknown()).nullish(),
});
const configSchema = z.looseObject({
  kind: z.literal('Cluster'),
  apiVersion: z.literal('kind.x-k8s.io/v1alpha4'),
  nodes: z.array(nodeSchema).nullish(),
  networking: z.looseObject({ apiServerPort: z.int().min(-1).max(65535).nullish() }).nullish(),
  kubeadmConfigPatches: z.array(z.string()).nullish(),
});
export type KindConfig = z.infer<typeof configSchema>;

export function shippedConfig(name: 'base' | 'cgroup-v1' | 'default' | 'private'): KindConfig {
  return configSchema.parse(parse(manifestText(`kind/${name}.yaml`)));
}

function parseConfig(text: string): KindConfig {
  const documents = parseAllDocuments(text.replace(/\r\n?/g, '\n'), { merge: true });
  const error = documents.flatMap((document) => document.errors)[0];
  if (error?.code === 'TAB_AS_INDENT') {
    throw new Error(`line ${error.linePos?.[0].line ?? '?'} is indented with a tab. YAML needs spaces.`);
  }
  if (error) throw new Error(`it is not valid YAML.${tail(error.message)}`);
  for (const document of documents) {
    visit(document, {
      Scalar(_key, node) {
        // kind reads a label such as 1.30 as it was typed, and podlife must not pass on 1.3.
        if (typeof node.value === 'number' && String(node.value) !== node.source) node.value = node.source;
      },
    });
  }
  const values = documents.map((document) => document.toJS() as unknown).filter((value) => value !== null);
  if (expandsTooFar(values)) throw new Error('it has an alias that holds itself, or is used too often.');
  if (values.length !== 1) throw new Error(`it must hold one kind Cluster, and holds ${values.length} documents.`);
  const parsed = configSchema.safeParse(values[0]);
  if (parsed.success) return parsed.data;
  const problems = parsed.error.issues.map(({ path, message }) => `${path.join('.') || 'the file'}: ${message}`);
  throw new Error(`it is not a kind Cluster configuration.${tail(problems.join('\n'))}`);
}

export async function readKindConfig(file: string): Promise<KindConfig> {
  try {
    const bytes = await buffer((await open(file)).createReadStream({ end: maxBytes }));
    if (bytes.length > maxBytes) throw new Error('it is larger than 1 MiB.');
    return parseConfig(decodeText(bytes));
  } catch (error) {
    const { code = '' } = error as NodeJS.ErrnoException;
    const plain: Record<string, string> = { ENOENT: 'there is no such file.', EISDIR: 'it is a folder.' };
    throw new Refusal(`Cannot use --kind-config ${file}: ${plain[code] ?? messageOf(error)}`);
  }
}

/** Later layers win. Their kubeadm patches come later, which is how a patch wins in kind. */
export function mergeConfigs(bottom: KindConfig, ...layers: KindConfig[]): KindConfig {
  return layers.reduce(
    (below, above) => ({
      ...below,
      ...above,
      nodes: above.nodes?.length ? above.nodes : below.nodes,
      networking: { ...below.networking, ...above.networking },
      kubeadmConfigPatches: [...(below.kubeadmConfigPatches ?? []), ...(above.kubeadmConfigPatches ?? [])],
    }),
    bottom,
  );
}

/** From 1.35 a kubelet refuses cgroup v1 unless it is told otherwise. */
export function allowingCgroupV1(config: KindConfig, release: string | undefined): KindConfig {
  return release && semver.gte(release, '1.35.0') ? mergeConfigs(shippedConfig('cgroup-v1'), config) : config;
}

/** With spare workers, several can be restarted and rebooted while one carries the scenarios that share a node. */
export function withSpareWorkers(
  config: KindConfig,
  most: number,
  hasRoomFor: (nodes: NewNodes) => boolean,
): KindConfig {
  const nodes = config.nodes ?? [];
  const larger = { ...config, nodes: [...nodes, ...nodes.slice(-1)] };
  return most > 0 && hasRoomFor(countNodes(larger)) ? withSpareWorkers(larger, most - 1, hasRoomFor) : config;
}

/** Spreads the workers over three zones, unless the user's file gives them some. */
export function withZones(config: KindConfig): KindConfig {
  const [zone, region] = ['topology.kubernetes.io/zone', 'topology.kubernetes.io/region'];
  if (config.nodes?.some(({ labels }) => labels?.[zone] !== undefined)) return config;
  const hasWorkers = countNodes(config).workers > 0;
  const nodes = config.nodes?.map((node, index) => {
    if (hasWorkers && node.role !== 'worker') return node;
    return { ...node, labels: { [region]: 'podlife', [zone]: `zone-${(index % 3) + 1}`, ...node.labels } };
  });
  return { ...config, nodes };
}

export function withMount(config: KindConfig, hostPath: string, containerPath: string): KindConfig {
  const mount = { hostPath, containerPath };
  return {
    ...config,
    nodes: config.nodes?.map((node) => ({ ...node, extraMounts: [...(node.extraMounts ?? []), mount] })),
  };
}

export function countNodes({ nodes }: KindConfig): NewNodes {
  const workers = nodes?.filter(({ role }) => role === 'worker').length ?? 0;
  return { controlPlanes: (nodes?.length ?? 1) - workers, workers };
}

export function imagesOf(config: KindConfig | undefined): string[] {
  return [...new Set(config?.nodes?.flatMap(({ image }) => (image ? [image] : [])))];
}

/** Gives `image` to the nodes that name none. */
export function withImage(config: KindConfig, image: string): KindConfig {
  return { ...config, nodes: config.nodes?.map((node) => (node.image ? node : { ...node, image })) };
}
