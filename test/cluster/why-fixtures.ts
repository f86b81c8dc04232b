// Puts broken things on a cluster for why.test.ts, and takes them away again.
import { randomBytes } from 'node:crypto';
import type { Sources } from '../../helpers/diagnose/explain.js';
import { type KubeObject, type Pod, type PodSpec, isReady, ref } from '../../helpers/kube/objects.js';
import { notYet, waitFor } from '../../helpers/kube/wait.js';
import { containerDriver } from '../../helpers/node/container-driver.js';
import { discoverLayout } from '../../helpers/node/layout.js';
import { NodeAccess } from '../../helpers/node/node-access.js';
import type { TestCluster } from '../support/test-cluster.js';

export const finalizer = 'why.podlife.invalid/hold';

export async function openFixtures({ kube, engine, witnessImage }: TestCluster) {
  const id = `why-${randomBytes(3).toString('hex')}`;
  const [first] = await kube.list('Node', { labelSelector: 'node-role.kubernetes.io/control-plane' });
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
    if (object.metadata.finalizers) undos.push(() => kube.removeFinalizer(created, finalizer));
    return created;
  }

  async function namespace(suffix: string) {
    const { name } = (await create(ref('Namespace', `${id}-${suffix}`))).metadata;
    await until(ref('ServiceAccount', 'default', name), 'to exist', Boolean);
    return name;
  }

  function until<T extends KubeObject>(object: T, what: string, holds: (now: T | undefined) => unknown) {
    return waitFor(
      { what: `${object.kind} ${object.metadata.name} ${what}`, limitMs: 60_000, everyMs: 300 },
      async () => {
        const now = await kube.read(object);
        return holds(now) ? (now as T) : notYet(JSON.stringify(now) ?? 'nothing');
      },
    );
  }

  function pod(
    namespace: string,
    name: string,
    { claim, container, spec }: { claim?: string; container?: object; spec?: Partial<PodSpec> } = {},
  ) {
    const command = ['sh', '-c', 'trap exit TERM; sleep 600 & wait', `${id}-${name}`];
    const volumeMounts = claim ? [{ name: 'data', mountPath: '/data' }] : [];
    return create<Pod>({
      ...ref('Pod', name, namespace),
      spec: {
        nodeName: node.name,
        containers: [{ name: 'main', image: witnessImage, command, volumeMounts, ...container }],
        volumes: claim ? [{ name: 'data', persistentVolumeClaim: { claimName: claim } }] : [],
        ...spec,
      },
    });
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
    const kill = () => (killed ??= node.attempt(['kill', '-KILL', pid]));
    undos.push(kill);
    return { pid, kill };
  }

  async function mountFuse(path: string) {
    await shell('mkdir "$1".{lower,upper,work}', path);
    undos.push(() => node.attempt(['umount', '--lazy', path]));
    const daemon = await start(
      '/',
      'fuse-overlayfs',
      '-f',
      '-o',
      `lowerdir=${path}.lower,upperdir=${path}.upper,workdir=${path}.work,allow_other`,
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
      for (const object of made.toReversed())
        await kube.delete(object, object.kind === 'Pod' ? { gracePeriodSeconds: 1 } : {});
      await Promise.all(made.map((object) => until(object, 'to go', (now) => !now)));
      await shell('rm -rf --one-file-system "/var/lib/$1"', id);
    } finally {
      node.close();
    }
  }

  const ready = (created: Pod) => until(created, 'to be ready', (now) => now && isReady(now));
  return {
    id,
    kube,
    node,
    layout,
    sources,
    shell,
    create,
    namespace,
    until,
    pod,
    ready,
    claim,
    localClaim,
    start,
    mountFuse,
    close,
  };
}

export type Fixtures = Awaited<ReturnType<typeof openFixtures>>;
