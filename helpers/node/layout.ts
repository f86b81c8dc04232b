import { parse } from 'yaml';
import { defaultPaths, runtimes } from '../platforms/index.js';
import type { NodeAccess } from './node-access.js';
import { lines } from './scratch.js';

export interface Paths {
  kubeletRoot: string;
  /** Absent where the kubelet runs no static pods. */
  staticPods?: string;
  runtimeSocket: string;
  cniConfig: string;
  cniBin: string[];
}

/** Where a node keeps things, as its own daemons say. */
export interface Layout extends Paths {
  kubeletUnit?: string;
  runtimeUnit?: string;
  /** The kubeconfig through which the kubelet reaches the API. */
  kubeletKubeconfig?: string;
  shutdownGracePeriod?: string;
  shutdownGracePeriodCriticalPods?: string;
}

interface Daemon {
  unit?: string;
  args: string[];
}

interface KubeletConfig {
  staticPodPath?: string;
  containerRuntimeEndpoint?: string;
  shutdownGracePeriodCriticalPods?: string;
  shutdownGracePeriod?: string;
}

export async function discoverLayout(node: NodeAccess, overrides: Partial<Paths> = {}): Promise<Layout> {
  const [kubelet, runtime] = await Promise.all([daemon(node, ['kubelet']), daemon(node, Object.keys(runtimes))]);
  const [config, runtimeConfig] = await Promise.all([
    kubeletConfig(node, kubelet.args),
    dumpConfig(node, runtime.args),
  ]);
  const endpoint = flag(kubelet.args, 'container-runtime-endpoint') ?? config.containerRuntimeEndpoint;
  const folders = (kind: 'cniBin' | 'cniConfig'): string[] =>
    tomlStrings(
      runtimeConfig,
      Object.values(runtimes).flatMap((each) => each[kind]),
    );
  const cniBin = folders('cniBin');
  return {
    kubeletRoot: flag(kubelet.args, 'root-dir') ?? defaultPaths.kubeletRoot,
    staticPods: (flag(kubelet.args, 'pod-manifest-path') ?? config.staticPodPath) || undefined,
    runtimeSocket: endpoint?.replace(/^unix:\/\//, '') ?? defaultPaths.runtimeSocket,
    cniConfig: folders('cniConfig')[0] ?? defaultPaths.cniConfig,
    cniBin: cniBin.length > 0 ? cniBin : [defaultPaths.cniBin],
    kubeletUnit: kubelet.unit,
    runtimeUnit: runtime.unit,
    kubeletKubeconfig: flag(kubelet.args, 'kubeconfig'),
    shutdownGracePeriod: config.shutdownGracePeriod,
    shutdownGracePeriodCriticalPods: config.shutdownGracePeriodCriticalPods,
    ...Object.fromEntries(Object.entries<unknown>(overrides).filter(([, path]) => path !== undefined)),
  };
}

/** The last value given, as `--name=value` or `--name value`. */
export function flag(args: string[], name: string): string | undefined {
  const index = args.findLastIndex((arg) => arg === `--${name}` || arg.startsWith(`--${name}=`));
  const arg = args[index];
  return arg?.includes('=') ? arg.slice(arg.indexOf('=') + 1) : arg && args[index + 1];
}

/** The non-empty strings that a configuration dump gives these keys, in whatever table. */
export function tomlStrings(dump: string, keys: string[]): string[] {
  const assignments = dump.matchAll(
    new RegExp(String.raw`^\s*(?:${keys.join('|')}) = (\[(?:"[^"]*"|'[^']*'|[^\]"'])*\]|.*)`, 'gm'),
  );
  return [...assignments].flatMap(([, value = '']) =>
    [...value.matchAll(/(["'])(.*?)\1/g)].flatMap((text) => text[2] || []),
  );
}

async function daemon(node: NodeAccess, names: string[]): Promise<Daemon> {
  const [, unit, ...args] = (await node.script('daemon', names)).split('\n');
  return { unit: unit || undefined, args };
}

async function kubeletConfig(node: NodeAccess, args: string[]): Promise<KubeletConfig> {
  const folder = flag(args, 'config-dir');
  const dropIns = folder ? lines((await node.attempt(['find', folder, '-name', '*.conf'])).stdout).sort() : [];
  const files = [flag(args, 'config') ?? [], dropIns].flat();
  const parts = await Promise.all(
    files.map(async (file) => parse(await node.run(['cat', file]), { uniqueKeys: false }) as KubeletConfig),
  );
  return parts.reduce((merged, part) => ({ ...merged, ...part }), {});
}

async function dumpConfig(node: NodeAccess, args: string[]): Promise<string> {
  const [program] = args;
  if (!program) return '';
  const file = flag(
    args.map((arg) => arg.replace(/^-c(?==|$)/, '--config')),
    'config',
  );
  const { printConfig } = program.endsWith('crio') ? runtimes.crio : runtimes.containerd;
  return (await node.attempt([program, ...(file ? ['--config', file] : []), ...printConfig])).stdout;
}
