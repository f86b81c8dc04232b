// A watch of thousands of pods that keep changing. The API server is real, and this stands in for kubelets and controllers.
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import { range } from 'd3-array';
import { execa } from 'execa';
import pLimit from 'p-limit';
import { parse } from 'yaml';
import { ask } from '../../helpers/cluster/engine.js';
import { createOwnCluster } from '../../helpers/cluster/own-cluster.js';
import { readResults } from '../../helpers/history/results-file.js';
import type { Kube } from '../../helpers/kube/client.js';
import { connect } from '../../helpers/kube/connect.js';
import type { Pod } from '../../helpers/kube/objects.js';
import { notYet, waitFor } from '../../helpers/kube/wait.js';
import { createProgress } from '../../helpers/report/progress.js';
import { benchFolder, podlifeIn, thisCheckout } from './runs.js';

const [podCount, changesASecond] = [5000, 50];
const minutes = Number(process.env.PODLIFE_BENCH_MINUTES ?? 8);
/** A delete, a last status, the going, a new pod and its status. */
const changesOfReplacement = 5;
const template = parse(readFileSync(new URL('watched-pod.yaml', import.meta.url), 'utf8')) as Required<Pod>;

export async function benchWatch(): Promise<string[]> {
  const cluster = await createOwnCluster({}, { signal: new AbortController().signal, progress: createProgress() });
  try {
    const { kube } = await connect(cluster);
    await waitFor({ what: 'the default service account', limitMs: 60_000 }, async () => {
      return (await kube.get('ServiceAccount', 'default', 'default')) ?? notYet('none');
    });
    // It would collect the pods, whose nodes and owners do not exist.
    const manifest = '/etc/kubernetes/manifests/kube-controller-manager.yaml';
    await ask(cluster.engine, ['exec', `${cluster.name}-control-plane`, 'rm', manifest]);
    const pods = await pLimit(8).map(range(podCount), (slot) => startPod(kube, slot));

    const out = `${benchFolder}/watch`;
    const flags = ['--context', cluster.context, '--kubeconfig', cluster.kubeconfig, '--node-driver', 'none'];
    const args = [podlifeIn(thisCheckout), 'watch', ...flags, '--out', out, '--', 'sh', '-c', 'echo; read line'];
    const watch = execa(process.execPath, args, { stderr: 2, reject: false });
    await Promise.race([once(watch.stdout, 'data'), watch]);
    const lines: string[] = [];
    let turn = 0;
    for (const minute of range(1, minutes + 1)) {
      const [before, began] = [usageOf(watch.pid), Date.now()];
      const replacing = range((60 * changesASecond) / changesOfReplacement).map(async (index, _, { length }) => {
        const slot = turn++ % podCount;
        await delay((60_000 * index) / length);
        await stopPod(kube, pods[slot] as Pod);
        pods[slot] = await startPod(kube, slot);
      });
      await Promise.all(replacing);
      const [after, ms] = [usageOf(watch.pid), Date.now() - began];
      const [rate, cores] = [(60_000 * changesASecond) / ms, (after.cpuMs - before.cpuMs) / ms];
      lines.push(
        `minute ${minute}: ${rate.toFixed(0)} changes a second, ${cores.toFixed(2)} cores, ${after.megabytes} MB`,
      );
    }
    watch.stdin.end('\n');
    const { exitCode } = await watch;
    const { cost, watch: story } = readResults(out);
    return [
      ...lines,
      `${story?.pods ?? 0} pods in all, a peak of ${cost?.peakMemoryMb ?? 0} MB, exit code ${exitCode ?? 'none'}`,
    ];
  } finally {
    await cluster.destroy();
  }
}

function usageOf(pid = 0): { cpuMs: number; megabytes: number } {
  const fields = readFileSync(`/proc/${pid}/stat`, 'utf8')
    .replace(/^.*\) /, '')
    .split(' ')
    .map(Number);
  const [userTicks = 0, systemTicks = 0, pages = 0] = [fields[11], fields[12], fields[21]];
  return { cpuMs: (userTicks + systemTicks) * 10, megabytes: Math.round(pages / 256) };
}

async function startPod(kube: Kube, slot: number): Promise<Pod> {
  const name = `app${slot % 500}-5d9c7b8f64`;
  const ownerReferences = [{ apiVersion: 'apps/v1', kind: 'ReplicaSet', name, uid: name, controller: true }];
  const metadata = { ...template.metadata, name: `${name}-${randomUUID().slice(0, 8)}`, ownerReferences };
  const pod = await kube.create<Pod>({
    ...template,
    metadata,
    spec: { ...template.spec, nodeName: `node-${slot % 100}` },
  });
  return report(kube, pod, 'Running', { running: { startedAt: new Date().toISOString() } });
}

async function stopPod(kube: Kube, pod: Pod): Promise<void> {
  await kube.delete(pod);
  const { startedAt } = pod.status?.containerStatuses?.[0]?.state?.running ?? {};
  await report(kube, pod, 'Succeeded', {
    terminated: { exitCode: 0, startedAt, finishedAt: new Date().toISOString() },
  });
  await kube.delete(pod, { gracePeriodSeconds: 0 });
}

async function report(kube: Kube, pod: Pod, phase: string, state: object): Promise<Pod> {
  const ready = phase === 'Running';
  const containerStatuses = template.spec.containers.map(({ name, image }) => ({
    name,
    image,
    imageID: image,
    ready,
    restartCount: 0,
    state,
    containerID: `containerd://${name}-${pod.metadata.uid ?? ''}`,
  }));
  const conditions = ['PodScheduled', 'Initialized', 'ContainersReady', 'Ready'].map((type) => ({
    type,
    lastTransitionTime: new Date().toISOString(),
    status: ready || !type.endsWith('Ready') ? 'True' : 'False',
  }));
  const body = { status: { phase, conditions, containerStatuses } };
  const contentType = 'application/merge-patch+json';
  return kube.request<Pod>(`${await kube.pathOf(pod)}/status`, { method: 'PATCH', body, contentType });
}
