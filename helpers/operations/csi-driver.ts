/** Puts podlife's CSI node plugin, `manifests/csi/driver.ts`, on a node, and takes it off again. */
import { gzipSync } from 'node:zlib';
import pMemoize from 'p-memoize';
import type { CsiFaults } from '../history/operations.js';
import { bundled } from '../kube/bundle.js';
import type { Kube } from '../kube/client.js';
import { manifest, manifestText } from '../kube/manifest.js';
import { type Kinds, type Pod, csiDriverLabel } from '../kube/objects.js';
import { type Wait, notYet, waitFor } from '../kube/wait.js';
import type { Host } from '../node/hosts.js';
import { scriptCommand } from '../node/node-access.js';
import type { Change } from '../node/scratch.js';

export interface DriverPlan {
  /** As volumes name it. */
  driver: string;
  /** Of its DaemonSet. */
  name: string;
  namespace: string;
  labels: Record<string, string>;
  /** Begins the name of each of its volumes. */
  prefix: string;
  image: string;
  pullSecrets: string[];
  /** How long it goes on serving after TERM, for as long as it has mounts. */
  graceSeconds: number;
  attachRequired?: boolean;
}

/** Once a node, for all the drivers of a run. */
const copyCode = pMemoize(
  async (host: Host): Promise<void> => {
    for (const file of ['csi.proto', 'registration.proto'])
      await host.access.writeFile(`${codeFolderOf(host)}/${file}`, manifestText(`csi/${file}`));
    // Packed, since the node's shell reads it a byte at a time, and runs nothing else meanwhile.
    const unpack = ['bash', '-c', 'gzip -d >"$0"', `${codeFolderOf(host)}/driver.cjs`];
    await host.access.run(unpack, { input: gzipSync(await bundled('csi/driver.ts')) });
  },
  { cache: new WeakMap() },
);

function codeFolderOf({ scratch }: Host): string {
  return `${scratch.path}/csi/code`;
}

/** Has a folder for each of the driver's volumes. */
export function volumesFolderOf({ scratch }: Host, driver: string): string {
  return `${scratch.path}/csi/${driver}`;
}

export async function writeFaults(host: Host, driver: string, faults: CsiFaults): Promise<void> {
  await host.access.writeFile(`${volumesFolderOf(host, driver)}/faults.json`, JSON.stringify(faults));
}

export class DriverInstallation {
  private files?: Change;

  constructor(
    private readonly kube: Kube,
    private readonly host: Host,
    private readonly plan: DriverPlan,
  ) {}

  /** Rejects with the API's refusal if admission would not let its pod in. It makes nothing. */
  async tryPod(): Promise<void> {
    const { metadata, spec } = this.daemonSet;
    await this.kube.create({ apiVersion: 'v1', kind: 'Pod', metadata, spec: spec?.template.spec }, { dryRun: true });
  }

  /** It does not wait for the driver to run. */
  async install(): Promise<void> {
    const { kube, host, plan } = this;
    const release = scriptCommand('csi-release', [host.layout.kubeletRoot, plan.driver, plan.prefix]);
    this.files = await host.scratch.journal(`the CSI driver ${plan.driver}`, release, 'last');
    await Promise.all([copyCode(host), writeFaults(host, plan.driver, {})]);
    // One object serves a driver on every node.
    if (!(await kube.read(this.csiDriver))) await kube.create(this.csiDriver);
    await kube.create(this.daemonSet);
  }

  async remove(wait: Pick<Wait, 'limitMs' | 'signal'>): Promise<void> {
    await this.kube.delete(this.daemonSet);
    await waitFor(
      { what: `the CSI driver ${this.plan.driver} to stop`, everyMs: 500, ...wait },
      async () => (await driverPods(this.kube, this.plan)).length === 0 || notYet('its pod is there'),
    );
    await this.files?.undo();
    await this.kube.delete(this.csiDriver);
  }

  private get csiDriver(): Kinds['CSIDriver'] {
    const { driver: name, labels, attachRequired = false } = this.plan;
    return manifest('csi/csi-driver.yaml', { name, labels, attachRequired });
  }

  private get daemonSet(): Kinds['DaemonSet'] {
    const { host, plan } = this;
    const { kubeletRoot } = host.layout;
    return manifest('csi/daemon-set.yaml', {
      ...plan,
      labels: { ...plan.labels, [csiDriverLabel]: plan.name },
      pullSecrets: plan.pullSecrets.map((name) => ({ name })),
      node: host.access.name,
      code: codeFolderOf(host),
      folder: volumesFolderOf(host, plan.driver),
      logFolder: `${host.scratch.path}/witness`,
      registry: `${kubeletRoot}/plugins_registry`,
      socket: `${kubeletRoot}/plugins_registry/${plan.driver}-reg.sock`,
      staging: `${kubeletRoot}/plugins`,
      pods: `${kubeletRoot}/pods`,
    });
  }
}

export function driverPods(kube: Kube, { name, namespace }: Pick<DriverPlan, 'name' | 'namespace'>): Promise<Pod[]> {
  return kube.list('Pod', { namespace, labelSelector: `${csiDriverLabel}=${name}` });
}
