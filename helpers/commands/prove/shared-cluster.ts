import { sum } from 'd3-array';
import { type OwnCluster, createOwnCluster } from '../../cluster/own-cluster.js';
import type { Settings } from '../../config/schema.js';
import { connect } from '../../kube/connect.js';
import { isReady } from '../../kube/objects.js';
import type { RunProgress } from '../../report/progress.js';
import type { Progress } from '../../support/progress.js';

/** Holds at most one cluster, which trials on its release use one after another. */
export class SharedCluster {
  private held?: { cluster: OwnCluster; release?: string };

  /** The one that is held, if it is of this release and has all its nodes. Otherwise a new one. */
  async take(
    settings: Settings,
    job: { signal: AbortSignal; progress: Progress },
  ): Promise<{ cluster: OwnCluster; used: boolean }> {
    const { held } = this;
    const release = settings.kubernetesVersion;
    if (held && held.release === release && (await hasAllNodes(held.cluster)))
      return { cluster: held.cluster, used: true };
    await this.discard(job.progress);
    this.held = { cluster: await createOwnCluster(settings, job), release };
    return { cluster: this.held.cluster, used: false };
  }

  async discard(progress: Progress): Promise<void> {
    const cluster = this.held?.cluster;
    this.held = undefined;
    if (cluster) await progress.step(`Deleting the cluster ${cluster.name}`, () => cluster.destroy());
  }
}

async function hasAllNodes({ context, kubeconfig }: OwnCluster): Promise<boolean> {
  try {
    const { kube } = await connect({ context, kubeconfig, isOwn: true });
    return (await kube.list('Node')).every(isReady);
  } catch {
    return false;
  }
}

/** Gives each trial a view of one display, on which its lines bear its name. */
export function sharedProgress(progress: RunProgress): (name: string) => RunProgress {
  const states = new Map<string, { labels: string[]; done: number; total: number }>();
  return (name) => ({
    ...progress,
    say: (line) => progress.say(`${name}: ${line}`),
    step: (label, work) => progress.step(`${name}: ${label}`, work),
    checked: (check) => progress.checked({ ...check, id: `${check.id} under ${name}` }),
    running(labels, done, total) {
      states.set(name, { labels: labels.map((label) => `${name}: ${label}`), done, total });
      const all = [...states.values()];
      progress.running(
        all.flatMap((state) => state.labels),
        sum(all, (state) => state.done),
        sum(all, (state) => state.total),
      );
    },
  });
}
