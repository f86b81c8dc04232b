// Puts broken things on a cluster for the tests of `why`, and takes them away again.
import { randomBytes } from 'node:crypto';
import type { Sources } from '../../../helpers/diagnose/explain.js';
import { type KubeObject, type Pod, type PodSpec, isReady, ref } from '../../../helpers/kube/objects.js';
import { notYet, waitFor } from '../../../helpers/kube/wait.js';
import { containerDriver } from '../../../helpers/node/container-driver.js';
import { discoverLayout } from '../../../helpers/node/layout.js';
import { NodeAccess } from '../../../helpers/node/node-access.js';
import type { TestCluster } from '../../support/test-cluster.js';

export const finalizer = 'why.podlife.invalid/hold';

/** Runs until it is killed: a container's first process is not ended by a signal that it does not handle. */
export const deaf = ['sleep', '6000'];

/**
 * Holds back readiness and liveness until the command has reached its `sleep`. A container reads as running while it
 * is still runc, which TERM ends with code 2: https://github.com/opencontainers/runc/pull/5189
 */
export const onceAsleep = {
  startupProbe: {
    exec: { command: ['sh', '-c', 'until pidof sleep; do usleep 100000; done'] },
    periodSeconds: 1,
    timeoutSeconds: 60,
  },
};

export const deafContainer = { command: deaf, ...onceAsleep };

export interface PodOptions {
  claim?: string;
  container?: object;
  spec?: Partial<PodSpec>;
}

const isContent = ({ kind, metadata }: KubeObject) => kind === 'Namespace' || Boolean(metadata.namespace);

/** Pods go to the first node that `nodeSelector` selects. */
export async function openFixtures(cluster: TestCluster, nodeSelector = 'node-role.kubernetes.io/control-plane') {
  const { kube, engine, witnessImage } = cluster;
  const id = `why-${randomBytes(3).toString('hex')}`;
  const [first] = await kube.list('Node', { labelSelector: nodeSelector });
  const node = new NodeAccess(first.metadata.name, containerDriver(engine));
  const layout = await discoverLayout(node);
  const sources: Sources = { kube, node: async (name) => (name === node.name ? { access: node, layout } : undefined) };
  const undos: (() => Promise<unknown>)[] = [];
  const made: KubeObject[] = [];

  const shell = async (script: string, ...args: string[]) =>
    (await node.run(['bash', '-ec', script, 'bash', ...args])).trim();

  async function create<T extends KubeObject>(object: T): Promise<T> {
    const created = await kube.create(object);
    made.push(created);
    return created;
  }

  async function namespace(suffix: string) {
    const { name } = (await create(ref('Namespace', `${id}-${suffix}`))).metadata;
    await until(ref('ServiceAccount', 'default', name), 'to exist', Boolean);
    return name;
  }

  function until<T extends KubeObject>(
    object: T,
    what: string,
    holds: (now: T | undefined) => unknown,
    limitMs = 90_000,
  ) {
    return waitFor({ what: `${object.kind} ${object.metadata.name} ${what}`, limitMs, everyMs: 500 }, async () => {
      const now = await kube.read(object);
      return holds(now) ? (now as T) : notYet(JSON.stringify(now) ?? 'nothing');
    });
  }

  function podSpec(name: string, { claim, container, spec }: PodOptions = {}): PodSpec {
    const command = ['sh', '-c', 'trap exit TERM; sleep 600 & wait', `${id}-${name}`];
    const volumeMounts = claim ? [{ name: 'data', mountPath: '/data' }] : [];
    return {
      nodeName: node.name,
      automountServiceAccountToken: false,
      containers: [{ name: 'main', image: witnessImage, command, volumeMounts, ...container }],
      volumes: claim ? [{ name: 'data', persistentVolumeClaim: { claimName: claim } }] : [],
      ...spec,
    };
  }

  const pod = (namespace: string, name: string, options?: PodOptions) =>
    create<Pod>({ ...ref('Pod', name, namespace), spec: podSpec(name, options) });

  function workload(kind: string, namespace: string, name: string, options?: PodOptions) {
    const isJob = kind === 'Job';
    const template = {
      metadata: { labels: { app: name } },
      spec: { ...podSpec(name, options), restartPolicy: isJob ? 'Never' : 'Always' },
    };
    const spec = { template, ...(!isJob && { selector: { matchLabels: { app: name } } }) };
    return create({ apiVersion: isJob ? 'batch/v1' : 'apps/v1', kind, metadata: { name, namespace }, spec });
  }

  /** A kubelet that has begun to stop a pod keeps to its long period, whatever a later delete asks. */
  async function killContainers({ metadata }: Pod) {
    const kill =
      'grep -ls "$1" /proc/[0-9]*/cgroup | cut -d/ -f3 | while read -r pid; do [ "$(cat /proc/$pid/comm)" = pause ] || kill -KILL "$pid"; done';
    await node.attempt(['bash', '-c', kill, 'bash', `pod${metadata.uid!.replaceAll('-', '[-_]')}`]);
  }

  function claim(namespace: string, name: string, spec: object) {
    const request = { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Mi' } } };
    return create({ ...ref('PersistentVolumeClaim', name, namespace), spec: { ...request, ...spec } });
  }

  /** A claim on a `local` volume, which the kubelet really mounts, in a new folder of the node. */
  async function localClaim(namespace: string, name: string) {
    const [volume, path] = [`${id}-${name}`, `/var/lib/${id}/${name}`];
    await shell('mkdir -p "$1"', path);
    const matchExpressions = [{ key: 'kubernetes.io/hostname', operator: 'In', values: [node.name] }];
    const nodeAffinity = { required: { nodeSelectorTerms: [{ matchExpressions }] } };
    const spec = { accessModes: ['ReadWriteOnce'], capacity: { storage: '1Mi' }, local: { path }, nodeAffinity };
    await create({ ...ref('PersistentVolume', volume), spec });
    return { claim: await claim(namespace, name, { storageClassName: '', volumeName: volume }), volume, path };
  }

  /** Starts a process on the node, which `close` ends unless `kill` already has. */
  async function start(folder: string, ...command: string[]) {
    const pid = await shell('cd "$1"; shift; setsid "$@" </dev/null &>/dev/null & echo $!', folder, ...command);
    let killed: Promise<unknown> | undefined;
    // By its start, since the id of one that has ended may be another's.
    const started = await shell('cut -d" " -f22 "/proc/$1/stat"', pid);
    const ifSame = '[ "$(cut -d" " -f22 "/proc/$1/stat")" = "$2" ] && kill -KILL "$1"';
    const kill = () => (killed ??= node.attempt(['bash', '-c', ifSame, 'kill', pid, started]));
    undos.push(kill);
    return { pid, kill };
  }

  async function mountFuse(path: string) {
    const layers = `/var/lib/${id}/${randomBytes(3).toString('hex')}`;
    await shell('mkdir -p "$1" "$2".{lower,upper,work}', path, layers);
    undos.push(() => node.attempt(['umount', '--lazy', path]));
    const daemon = await start(
      '/',
      'fuse-overlayfs',
      '-f',
      '-o',
      `lowerdir=${layers}.lower,upperdir=${layers}.upper,workdir=${layers}.work,allow_other`,
      path,
    );
    await waitFor({ what: 'the FUSE mount', limitMs: 10_000, everyMs: 200 }, async () =>
      (await node.attempt(['mountpoint', path])).code === 0 ? true : notYet('no mount'),
    );
    return daemon;
  }

  async function close() {
    try {
      for (const undo of undos.toReversed()) await undo();
      // Whatever refuses requests is in no namespace, and must go first.
      const unfinished = made.toReversed().toSorted((a, b) => Number(isContent(a)) - Number(isContent(b)));
      for (const object of unfinished) {
        await kube.delete(object, object.kind === 'Pod' ? { gracePeriodSeconds: 1 } : {});
        if (object.metadata.finalizers?.includes(finalizer)) await kube.removeFinalizer(object, finalizer);
      }
      await Promise.all(made.filter(({ kind }) => kind === 'Pod').map(killContainers));
      await Promise.all(made.map((object) => until(object, 'to go', (now) => !now)));
      await shell('rm -rf --one-file-system "/var/lib/$1"', id);
    } finally {
      node.close();
    }
  }

  const ready = (created: Pod) => until(created, 'to be ready', (now) => now && isReady(now));
  const gone = (object: KubeObject) => until(object, 'to go', (now) => !now);
  const onClose = (undo: () => Promise<unknown>) => undos.push(undo);
  const objects = { create, namespace, pod, workload, claim, localClaim, until, ready, gone };
  return { ...cluster, ...objects, id, node, layout, sources, shell, start, mountFuse, killContainers, onClose, close };
}

export type Fixtures = Awaited<ReturnType<typeof openFixtures>>;
