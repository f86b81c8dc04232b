import { parse } from 'yaml';
import { defaultPaths, k3s, runtimes } from '../platforms/index.js';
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
  /** The file that its `--config` names. */
  kubeletConfig?: string;
  /** The kubeconfig through which the kubelet reaches the API. */
  kubeletKubeconfig?: string;
  shutdownGracePeriod?: string;
  shutdownGracePeriodCriticalPods?: string;
}

interface Daemon {
  /** Empty if there is no such process. */
  pid: string;
  unit?: string;
  args: string[];
}

interface KubeletConfig {
  staticPodPath?: string;
  containerRuntimeEndpoint?: string;
  shutdownGracePeriodCriticalPods?: string;
  shutdownGracePeriod?: string;
}

interface Configured extends Pick<Layout, 'kubeletUnit' | 'runtimeUnit'> {
  config: KubeletConfig;
  runtimeConfig: string;
}

export async function discoverLayout(node: NodeAccess, overrides: Partial<Paths> = {}): Promise<Layout> {
  const [kubelet, runtime] = await Promise.all([daemon(node, ['kubelet']), daemon(node, Object.keys(runtimes))]);
  const { config, runtimeConfig, kubeletUnit, runtimeUnit } =
    (kubelet.pid ? undefined : await readK3s(node, runtime)) ?? (await readDaemons(node, kubelet, runtime));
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
    kubeletUnit,
    runtimeUnit,
    kubeletConfig: flag(kubelet.args, 'config'),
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
  const [pid = '', unit, ...args] = (await node.script('daemon', names)).split('\n');
  return { pid, unit: unit || undefined, args };
}

async function readDaemons(node: NodeAccess, kubelet: Daemon, runtime: Daemon): Promise<Configured> {
  const [config, runtimeConfig] = await Promise.all([
    kubeletConfig(node, kubelet.args),
    dumpConfig(node, runtime.args),
  ]);
  return { config, runtimeConfig, kubeletUnit: kubelet.unit, runtimeUnit: runtime.unit };
}

/**
 * Nothing if k3s does not run there. Its unit has the kubelet's log, but a restart of it is no restart of the kubelet
 * alone, so no runtime unit is given and the checks that restart either are skipped.
 */
async function readK3s(node: NodeAccess, runtime: Daemon): Promise<Configured | undefined> {
  const { pid, unit } = await daemon(node, k3s.processes);
  if (!pid) return undefined;
  const program = (await node.attempt(['readlink', `/proc/${pid}/exe`])).stdout.trim();
  const data = k3s.dataFolderInProgram.exec(program)?.[1] ?? k3s.dataFolder;
  // Older releases configure the kubelet by flags, and have no such folder.
  const config = {
    staticPodPath: `${data}/${k3s.staticPods}`,
    containerRuntimeEndpoint: k3s.runtimeSocket,
    ...(await kubeletConfig(node, ['--config-dir', `${data}/${k3s.kubeletConfigs}`])),
  };
  const runtimeConfig = config.containerRuntimeEndpoint.endsWith(k3s.runtimeSocket)
    ? (await node.attempt(['cat', `${data}/${k3s.runtimeConfig}`])).stdout
    : await dumpConfig(node, runtime.args);
  return { config, runtimeConfig, kubeletUnit: unit };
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
