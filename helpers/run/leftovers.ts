import type { Kube } from '../kube/client.js';
import { madeByPodlife, nodeMarks, removeMade } from '../kube/made.js';
import { type KubeObject, type Pod, describeObject, isMirror } from '../kube/objects.js';
import { notYet, waitFor } from '../kube/wait.js';
import type { NodeAccess } from '../node/node-access.js';
import { Scratch, witnessPattern } from '../node/scratch.js';
import { setMark } from '../operations/node-marks.js';
import { messageOf } from '../support/exit.js';

/** All that one run has on a cluster and on these nodes. */
export class Leftovers {
  constructor(
    private readonly kube: Kube,
    private readonly runId: string,
    private readonly nodes: NodeAccess[],
    /** Leaves the run's namespace, which lists its nodes, and empties it. */
    private readonly keepsNamespace = false,
    /** No kubelet there will confirm that a pod has stopped, so the run's pods on these are deleted by force. */
    private readonly lostNodes: string[] = [],
  ) {}

  async describe(): Promise<string[]> {
    const onNodes = this.nodes.map(async (node) => {
      const scratch = new Scratch(node, this.runId);
      return [...(await scratch.changes()), `the folder ${scratch.path}`].map((thing) => `on ${node.name}: ${thing}`);
    });
    const marks = (await nodeMarks(this.kube, this.runId)).map(({ mark, node }) => `the ${mark} on ${node}`);
    return [...(await this.objects()).map(describeObject), ...marks, ...(await Promise.all(onNodes)).flat()];
  }

  /** Every step is tried, and the failures are returned. `spared` is a namespace that is still in use. */
  async remove(limitMs: number, spared?: string): Promise<string[]> {
    const failures: string[] = [];
    const tried = (step: Promise<unknown>): Promise<boolean> =>
      step.then(
        () => true,
        (error: unknown) => {
          failures.push(messageOf(error));
          return false;
        },
      );
    await Promise.all(this.nodes.map((node) => tried(new Scratch(node, this.runId).undoChanges())));
    await tried(this.unmarkNodes());
    // The folder holds the volumes of the pods, so it stays for as long as they do.
    if (await tried(this.removeObjects(limitMs, spared)))
      await Promise.all(this.nodes.map((node) => tried(this.removeScratch(node, limitMs))));
    return failures;
  }

  private async objects(): Promise<KubeObject[]> {
    const objects = await madeByPodlife(this.kube, this.runId);
    // While its namespace and its manifest stay, a mirror pod is made again.
    const stays = (object: KubeObject): boolean =>
      object.kind === 'Namespace' ? object.metadata.name === `podlife-${this.runId}` : isMirror(object);
    return this.keepsNamespace ? objects.filter((object) => !stays(object)) : objects;
  }

  private isStranded(object: KubeObject): boolean {
    return object.kind === 'Pod' && this.lostNodes.includes((object as Pod).spec?.nodeName ?? '');
  }

  private async unmarkNodes(): Promise<void> {
    const { kube } = this;
    for (const { mark, node } of await nodeMarks(kube, this.runId)) await setMark(kube, node, mark, null);
  }

  private async removeObjects(limitMs: number, spared?: string): Promise<void> {
    const { kube } = this;
    const asked = new Set<string | undefined>();
    const removeSome = async (): Promise<true | ReturnType<typeof notYet>> => {
      const left = (await this.objects()).filter(
        ({ metadata }) => !spared || (metadata.name !== spared && metadata.namespace !== spared),
      );
      // It confines a copy's pods for as long as they run.
      const isStillNeeded = ({ kind, metadata }: KubeObject): boolean =>
        kind === 'NetworkPolicy' &&
        left.some((pod) => pod.kind === 'Pod' && pod.metadata.namespace === metadata.namespace);
      for (const object of left.filter((each) => !asked.has(each.metadata.uid) && !isStillNeeded(each))) {
        await removeMade(kube, object);
        if (this.isStranded(object)) await kube.delete(object, { gracePeriodSeconds: 0 });
        asked.add(object.metadata.uid);
      }
      return (
        left.length === 0 ||
        notYet(`${left.slice(0, 10).map(describeObject).join(', ')}. "podlife why" says what holds them.`)
      );
    };
    // Undoing a change to the control plane takes the API away for a while.
    await waitFor({ what: `the objects of run ${this.runId} to go`, limitMs, everyMs: 1000 }, () =>
      removeSome().catch((error: unknown) => notYet(messageOf(error))),
    );
  }

  private async removeScratch(node: NodeAccess, limitMs: number): Promise<void> {
    await waitFor({ what: `the witnesses on ${node.name} to stop`, limitMs, everyMs: 500 }, async () => {
      const { code } = await node.attempt(['pgrep', '-f', witnessPattern(`podlife-${this.runId}-[^ ]+`)]);
      return code !== 0 || notYet('one still runs');
    });
    await new Scratch(node, this.runId).remove();
  }
}
