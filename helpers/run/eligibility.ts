import { sum } from 'd3-array';
import pMemoize from 'p-memoize';
import semver from 'semver';
import { hasStatus } from '../kube/api-error.js';
import { readCniConfig } from '../node/cni-config.js';
import type { Layout } from '../node/layout.js';
import type { Need, Scenario } from '../scenario/scenario.js';
import type { Inspected } from '../node/hosts.js';
import { whyOriginalIsHit } from '../fixtures/application/original.js';
import { userIdFor } from '../fixtures/run-namespace.js';
import type { Testbed } from '../fixtures/testbed.js';
import { buildWitness, restartingOn } from '../fixtures/witness/build.js';
import type { WitnessSpec } from '../fixtures/witness/spec.js';
import { type Role, lackOfRights } from './rights.js';

/** Why it cannot be met, and what would meet it. Nothing if it is met. */
type Lack = string | undefined;

export type Eligibility = { nodes: string[]; lack?: undefined } | { lack: string };

/** What a scenario, or a round of a hunt, asks of a cluster. */
export type Requirements = Pick<Scenario['traits'], 'needs' | 'disrupts' | 'on' | 'exclusive' | 'spares'>;

/** The needs that an API server may have no field for: the feature, a witness that uses it, and what that leaves in JSON. */
const fields: Partial<Record<Need | 'reboot', [string, WitnessSpec, string]>> = {
  sidecars: [
    'sidecar containers (Kubernetes 1.29)',
    { init: [{ name: 'sidecar', sidecar: true }] },
    '"restartPolicy":"Always"',
  ],
  'sleep-action': ['the preStop sleep action (Kubernetes 1.30)', { preStop: { sleep: 1 } }, '"sleep":{'],
  'probe-period': [
    "a probe's own grace period (Kubernetes 1.25)",
    { failingProbe: { kind: 'liveness', graceSeconds: 7 } },
    '"terminationGracePeriodSeconds":7',
  ],
  'restart-rules': [
    "a container's restart rules (Kubernetes 1.35)",
    { patch: { containers: [{ name: 'main', ...restartingOn(1) }] } },
    '"restartPolicyRules":[',
  ],
};

const roles: Partial<Record<Need | 'reboot', Role>> = {
  csi: 'podlife-csi',
  preemption: 'podlife-preemption',
  failover: 'podlife-failover',
  manifests: 'podlife-workload',
  owners: 'podlife-hunt',
  resize: 'podlife-hunt',
  'ephemeral-containers': 'podlife-hunt',
};

/** The needs that a cluster meets from some release on: the feature, and that release. */
const releases: Partial<Record<Need | 'reboot', [string, string]>> = {
  resize: ['Resizing a pod', '1.33'],
  'ephemeral-containers': ['An ephemeral container', '1.23'],
};

type LackOf = (need: Need | 'reboot', node: string) => Promise<Lack>;

/**
 * Gives a function that finds the nodes on which a scenario can run, or why there is none. It changes nothing, and
 * asks about each need once. With `inspectNodes` false it does not connect to nodes, and so assumes the best.
 */
export function eligibilityOn(
  testbed: Testbed,
  { inspectNodes = true } = {},
): (traits: Requirements) => Promise<Eligibility> {
  const lacks: LackOf = pMemoize((need: Need | 'reboot', node: string) => lackOf(testbed, need, node, inspectNodes), {
    cacheKey: ([need, node]) => (need in fields ? need : `${need} ${node}`),
  });
  return (traits) => eligibility(testbed, traits, lacks);
}

async function eligibility(testbed: Testbed, traits: Requirements, lackOfNeed: LackOf): Promise<Eligibility> {
  const { workers, controlPlanes, allowed } = testbed.target;
  const forbidden = traits.disrupts.filter((kind) => !allowed.includes(kind));
  if (forbidden.length > 0)
    return { lack: `Disrupts nodes. Enable it with --allow-disruption ${traits.disrupts.join(',')}.` };
  const onControlPlane =
    workers.some((node) => controlPlanes.includes(node)) && traits.disrupts.some((kind) => kind !== 'files');
  if (onControlPlane && !allowed.includes('control-plane')) {
    return { lack: 'The only nodes are control planes. Add control-plane to --allow-disruption.' };
  }
  const candidates = traits.on === 'control-plane' ? controlPlanes : workers;
  if (candidates.length === 0)
    return { lack: 'Needs a control-plane node that --nodes selects, and the cluster shows none.' };

  const noCordon = traits.disrupts.includes('cordon') ? await lackOfCordon(testbed) : undefined;
  if (noCordon) return { lack: noCordon };

  const needs: Need[] = traits.disrupts.some((kind) => kind !== 'cordon')
    ? ['node-access', ...traits.needs]
    : traits.needs;
  const reboots = traits.disrupts.filter((kind) => kind === 'reboot');
  const lacks = await Promise.all(
    candidates.map(async (node) => {
      for (const need of [...needs, ...reboots]) {
        const lack = await lackOfNeed(need, node);
        if (lack) return lack;
      }
      return traits.spares && whyOriginalIsHit(testbed, traits.spares, node);
    }),
  );
  const nodes = candidates.filter((_, index) => !lacks[index]);
  const lack = lacks.find(Boolean);
  // A scenario that has the cluster to itself uses every worker, unless it picks those that it may take down.
  return lack && (nodes.length === 0 || (traits.exclusive === 'cluster' && !traits.spares)) ? { lack } : { nodes };
}

async function lackOfCordon({ target: { kube, workers } }: Testbed): Promise<Lack> {
  return workers.length > 1 ? lackOfRights(kube, 'podlife-drain') : 'Needs a second worker, for evicted pods to go to.';
}

async function lackOf(testbed: Testbed, need: Need | 'reboot', node: string, inspectNodes: boolean): Promise<Lack> {
  const { kube, nodes, storageClass, noStorageClass = '', workers, bystander } = testbed.target;
  const { driver, noDriver } = testbed.hosts;
  const [field, role] = [fields[need], roles[need]];
  if (field) return lacksField(testbed, ...field);
  const kubelet = semver.coerce(nodes.get(node)?.status?.nodeInfo?.kubeletVersion);
  if ((need === 'csi' || need === 'cri-proxy') && kubelet && semver.lt(kubelet, '1.30.0'))
    return `podlife's ${need === 'csi' ? 'CSI driver' : 'CRI proxy'} needs a kubelet of 1.30 or later. Old ones send an HTTP/2 authority that Node.js refuses.`;
  const [feature, since] = releases[need] ?? [];
  if (feature && since && kubelet && !semver.satisfies(kubelet, `>=${since}`))
    return `${feature} needs Kubernetes ${since} or later.`;
  if (need === 'own-cluster')
    return testbed.target.throwaway
      ? undefined
      : "Stops everyone's pods on the node, so it needs podlife's own cluster.";
  if (role) return lackOfRights(kube, role);
  if (need === 'storage-limits')
    return nodes.get(node)?.status?.capacity?.['ephemeral-storage']
      ? undefined
      : `The kubelet of ${node} does not enforce storage limits: its localStorageCapacityIsolation is off.`;
  if (need === 'other-node') return workers.length > 1 || bystander ? undefined : 'Needs a second node.';
  if (need === 'storage')
    return storageClass || driver
      ? undefined
      : `${noStorageClass}. Name one with --storage-class, or give podlife node access.`;
  if (!driver) return `Needs node access. ${noDriver}`;
  if (need === 'reboot') return driver.cannotShutDown('clean');
  if (need === 'abrupt-stop') return driver.cannotShutDown('abrupt');
  if (need === 'kubelet-stop')
    return driver.name === 'pod'
      ? 'Stops the kubelet, through which the pod driver reaches the node. Choose another --node-driver.'
      : undefined;
  if (need === 'node-access' || !inspectNodes) return undefined;
  return lackOnNode(need, await testbed.hosts.inspect(node), node);
}

async function lackOnNode(need: Need, inspected: Inspected, node: string): Promise<Lack> {
  const { access, layout } = inspected;
  const holds = async (script: string, ...args: string[]): Promise<boolean> =>
    (await access.attempt(['bash', '-c', script, 'need', ...args])).code === 0;
  const unless = (met: unknown, lack: string): Lack => (met ? undefined : lack);
  switch (need) {
    case 'static-pods':
      return unless(
        layout.staticPods,
        `The kubelet of ${node} has no static-pod path. Set its staticPodPath, or paths.staticPods if podlife missed it.`,
      );
    case 'systemd':
      return unless(
        layout.kubeletUnit && layout.runtimeUnit,
        `Needs the kubelet and the runtime of ${node} to be systemd services, one each.`,
      );
    case 'cni':
      return unless(
        await readCniConfig(access, layout.cniConfig),
        `${node} has no CNI configuration in ${layout.cniConfig}. Set paths.cniConfig.`,
      );
    case 'kubelet-config':
      return unless(layout.kubeletConfig, `The kubelet of ${node} has no --config file.`);
    case 'cri-proxy':
      return (
        (await lackOnNode('runtime-socket', inspected, node)) ??
        unless(
          !(await holds('cat /proc/[0-9]*/mountinfo | grep -qF "/${1##*/} "', layout.runtimeSocket)),
          `A container on ${node} mounts the runtime's socket file. If it restarted meanwhile, it would keep podlife's dead proxy.`,
        )
      );
    case 'runtime-socket':
      return unless(
        await holds('[ -S "$1" ]', layout.runtimeSocket),
        `${node} has no runtime socket at ${layout.runtimeSocket}. Set paths.runtimeSocket.`,
      );
    case 'fuse':
      return unless(
        await holds('[ -c /dev/fuse ] && command -v fuse-overlayfs'),
        `Needs FUSE on ${node}: /dev/fuse and fuse-overlayfs.`,
      );
    case 'graceful-shutdown':
      return (
        access.driver.cannotShutDown('graceful') ??
        unless(
          hasTimeToShutDown(layout) && (await holds('systemd-inhibit --list')),
          `Graceful node shutdown is not configured on ${node}. It needs logind, and a kubelet whose shutdownGracePeriod gives ordinary pods 10 s and critical pods 5 s.`,
        )
      );
    case 'tool:curl':
      return unless(await holds('curl --version | grep -w HTTP2'), `Needs curl, with HTTP/2, on ${node}.`);
    default:
      if (!need.startsWith('tool:')) throw new Error(`Unknown need "${need}".`);
      return unless(
        await holds('command -v "$1"', need.slice('tool:'.length)),
        `Needs ${need.slice('tool:'.length)} on ${node}.`,
      );
  }
}

/** About twice what the scenario's witnesses take to exit. */
function hasTimeToShutDown({ shutdownGracePeriod, shutdownGracePeriodCriticalPods }: Layout): boolean {
  const unitSeconds: Record<string, number> = { h: 3600, m: 60, s: 1 };
  const inSeconds = (duration = ''): number =>
    sum(duration.matchAll(/([\d.]+)([hms])(?!s)/g), ([, count, unit = '']) => Number(count) * (unitSeconds[unit] ?? 0));
  const critical = inSeconds(shutdownGracePeriodCriticalPods);
  return critical >= 5 && inSeconds(shutdownGracePeriod) - critical >= 10;
}

/** An API server without a field drops it, or refuses what is left. A dry run shows which, and creates nothing. */
async function lacksField(testbed: Testbed, feature: string, spec: WitnessSpec, kept: string): Promise<Lack> {
  const { kube } = testbed.target;
  const namespace = (await kube.get('Namespace', testbed.target.namespace)) ?? (await kube.get('Namespace', 'default'));
  if (!namespace) throw new Error('The cluster has no default namespace.');
  const surroundings = { image: testbed.target.witnessImage, user: userIdFor(namespace) };
  const probe = buildWitness(
    `${testbed.target.namespace}-probe`,
    { ...spec, restartPolicy: 'Never', namespace: namespace.metadata.name },
    surroundings,
  );
  const stored = await kube
    .create(probe, { dryRun: true })
    .catch((error: unknown) => (hasStatus(error, 422) ? {} : Promise.reject(error as Error)));
  return JSON.stringify(stored).includes(kept) ? undefined : `The API has no field for ${feature}.`;
}
