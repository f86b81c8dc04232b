// Pods whose containers have stopped, and that stay for their network or a mount.
import { expect } from 'chai';
import { ref } from '../../../helpers/kube/objects.js';
import type { Cases } from './asking.js';

const cache = 'volumes/kubernetes.io~empty-dir/cache';

/** `holding` gives the folder under the kubelet's pods that the agent mounts, and the command by which it holds on. */
async function busyFromOtherPod({ fixtures, shared, named, follow }, name, holding): Promise<void> {
  const memory = {
    container: { volumeMounts: [{ name: 'cache', mountPath: '/cache' }] },
    spec: { volumes: [{ name: 'cache', emptyDir: { medium: 'Memory' } }] },
  };
  const pod = await fixtures.ready(await fixtures.pod(shared, `watched-${name}`, memory));
  const agent = async (role, [folder, command], mountPropagation) => {
    const container = {
      command: ['sh', '-c', `${command} && trap exit TERM && while :; do sleep 999 & wait; done`],
      volumeMounts: [{ name: 'pods', mountPath: '/host', mountPropagation }],
    };
    const volumes = [{ name: 'pods', hostPath: { path: `${fixtures.layout.kubeletRoot}/pods/${folder}` } }];
    await fixtures.ready(await fixtures.pod(shared, `${role}-${name}`, { container, spec: { volumes } }));
  };
  // It is the older process, and has the same files open, but no unmount reaches a private copy.
  await agent('bystander', holding(pod.metadata.uid), 'None');
  await agent('agent', holding(pod.metadata.uid), 'HostToContainer');
  await fixtures.kube.delete(pod);
  const text = await named(pod, 'still-mounted', 'target is busy');
  expect(text).to.include(`of Pod ${shared}/agent-${name} keeps it busy, from another mount namespace`);
  await follow(text);
  await fixtures.gone(pod);
}

export const teardownCases: Cases = {
  async 'follows a namespace to a pod, its volume and a hung, then dead, mount'({ fixtures, named, follow }) {
    const namespace = await fixtures.namespace('mount');
    const { volume, path } = await fixtures.localClaim(namespace, 'fuse');
    const daemon = await fixtures.mountFuse(path);
    const pod = await fixtures.ready(await fixtures.pod(namespace, 'writer', { claim: 'fuse' }));
    const mount = `${fixtures.layout.kubeletRoot}/pods/${pod.metadata.uid}/volumes/kubernetes.io~local-volume/${volume}`;
    // A current kubelet unmounts a dead mount, unless something keeps it busy.
    const holder = await fixtures.start(mount, 'sleep', '600');

    await fixtures.shell('kill -STOP "$1"', daemon.pid);
    expect(await named(pod, 'hung-mount')).to.include('reads Ready');

    await daemon.kill();
    await fixtures.kube.delete(ref('Namespace', namespace));
    await fixtures.until(
      pod,
      'to outstay its container',
      (now) => now?.status?.containerStatuses?.[0].state?.terminated,
    );
    const text = await named(ref('Namespace', namespace), 'dead-mount');
    expect(text).to.match(
      /^Namespace .*\n {2}Pod \S+\/writer .*\n {4}The volume \S+ of the claim fuse .*\n {6}Its fuse/,
    );
    expect(text)
      .to.include('Transport endpoint is not connected')
      .and.include(mount)
      .and.include(`${holder.pid} (sleep)`);
    await follow(text);
    await fixtures.gone(pod);
    await holder.kill();
  },

  async 'names a live mount that a process keeps busy'({ fixtures, shared, named, follow }) {
    const { volume } = await fixtures.localClaim(shared, 'busy');
    const pod = await fixtures.ready(await fixtures.pod(shared, 'busy', { claim: 'busy' }));
    const mount = `${fixtures.layout.kubeletRoot}/pods/${pod.metadata.uid}/volumes/kubernetes.io~local-volume/${volume}`;
    const holder = await fixtures.start(mount, 'sleep', '600');
    await fixtures.kube.delete(pod);
    const text = await named(pod, 'still-mounted', 'target is busy');
    expect(text).to.include(`end process ${holder.pid} (sleep)`);
    await follow(text);
    await fixtures.gone(pod);
  },

  "names the pod that keeps a mount busy through its own mount of every pod's folder": (bench) =>
    busyFromOtherPod(bench, 'all', (uid) => ['', `cd /host/${uid}/${cache}`]),

  "names the pod that keeps a mount busy through its own mount of that pod's folder": (bench) =>
    busyFromOtherPod(bench, 'one', (uid) => [uid, `cd /host/${cache}`]),

  'names the pod that keeps a file open under a path with nothing of the volume in it but its name': (bench) =>
    busyFromOtherPod(bench, 'file', (uid) => [`${uid}/volumes/kubernetes.io~empty-dir`, 'exec 3>/host/cache/log']),

  async 'names a dead mount inside an emptyDir, whatever its path holds'({ fixtures, shared, named, follow }) {
    const scratch = {
      container: { volumeMounts: [{ name: 'scratch', mountPath: '/scratch' }] },
      spec: { volumes: [{ name: 'scratch', emptyDir: {} }] },
    };
    const pod = await fixtures.ready(await fixtures.pod(shared, 'nested', scratch));
    const folder = `${fixtures.layout.kubeletRoot}/pods/${pod.metadata.uid}/volumes/kubernetes.io~empty-dir/scratch`;
    await (await fixtures.mountFuse(`${folder}/it's  $(false)\té`)).kill();
    await fixtures.kube.delete(pod);
    await follow(await named(pod, 'dead-mount', 'The kubelet fails to unmount it'));
    await fixtures.gone(pod);
  },

  async 'names the CNI result file that was emptied'({ fixtures, shared, named, follow }) {
    const pod = await fixtures.ready(await fixtures.pod(shared, 'uncached'));
    const file = await fixtures.shell(
      'file=$(grep -l "$1" /var/lib/cni/results/*-eth0); : >"$file"; echo "$file"',
      pod.metadata.uid!,
    );
    fixtures.onClose(() => fixtures.shell('rm -f "$1"', file));
    await fixtures.kube.delete(pod);
    const runtime = (await fixtures.kube.get('Node', fixtures.node.name))?.status?.nodeInfo?.containerRuntimeVersion;
    // containerd 2 gets past the file by itself.
    if (!runtime?.startsWith('containerd://1.')) return void (await fixtures.gone(pod));
    const text = await named(pod, 'cni-cache');
    expect(text).to.include('is empty').and.include(file).and.not.include('Repair the network plugin');
    await follow(text);
    await fixtures.gone(pod);
  },
};
