import pLimit from 'p-limit';
import { join } from 'shlex';
import type { Settings } from '../config/schema.js';
import type { Kube } from '../kube/client.js';
import { madeByPodlife, nodeMarks, runOf } from '../kube/made.js';
import { type KubeObject, runLabel } from '../kube/objects.js';
import type { NodeAccess } from '../node/node-access.js';
import { Scratch, lines, scratchRoot } from '../node/scratch.js';
import { forgetTakenDown, takenDown } from '../operations/power-journal.js';
import { messageOf } from '../support/exit.js';
import { Leftovers } from './leftovers.js';
import { driverOf, nodesOf, runIsAlive } from './ownership.js';

export interface Cleaning {
  /** What was removed or, in a dry run, would be. */
  things: string[];
  notes: string[];
  failures: string[];
}

interface Options {
  /** The caller's own id. */
  ownRun: string;
  dryRun: boolean;
  limitMs: number;
  invocation: Invocation;
}

/** The own namespaces of the runs that were killed. */
export async function deadRuns(kube: Kube): Promise<KubeObject[]> {
  const namespaces = await kube.list('Namespace', { labelSelector: runLabel });
  return namespaces.filter((each) => each.metadata.name === `podlife-${runOf(each) ?? ''}` && !runIsAlive(each));
}

/** The command that undoes what dead runs did to nodes. */
export async function repairOfNodes(kube: Kube, invocation: Invocation): Promise<string> {
  const changedNodes = (await deadRuns(kube)).find((namespace) => nodesOf(namespace)?.length);
  return repairCommand(invocation, driverOf(changedNodes));
}

/** Undoes what dead runs did to a cluster and to these nodes, and nothing else. */
export async function cleanCluster(kube: Kube, nodes: NodeAccess[], options: Options): Promise<Cleaning> {
  const { ownRun, dryRun, limitMs } = options;
  const cleaning: Cleaning = { things: [], notes: [], failures: [] };
  const dead = await deadRuns(kube);
  const stillDown = await bringBack(kube, dead, nodes, options, cleaning);
  const folders = await scratchFolders(nodes, dead, cleaning);
  const runs = [
    ...(await madeByPodlife(kube)).map(runOf),
    ...(await nodeMarks(kube)).map(({ runId }) => runId),
    ...[...folders.values()].flat(),
  ];
  for (const runId of new Set(runs)) {
    if (runId === undefined || runId === ownRun || !/^[a-z0-9]{5}$/.test(runId)) continue;
    const marker =
      (await kube.get('Namespace', `podlife-${runId}`)) ?? (await kube.get('Namespace', `podlife-${runId}-nodes`));
    if (runIsAlive(marker)) {
      cleaning.notes.push(`The run ${runId} is still going, and was left alone.`);
      continue;
    }
    const withFolder = nodes.filter((node) => folders.get(node)?.includes(runId));
    const listed = await nodesStillThere(kube, marker);
    const unread = listed.filter((name) => ![...folders.keys()].some((node) => node.name === name));
    const sayKept = (names: string[]): void => {
      if (names.length === 0) return;
      cleaning.notes.push(
        `The run ${runId} may have left changes on ${names.join(', ')}. The namespace podlife-${runId} records that, and goes once they are undone. ${repair(options, marker)}`,
      );
    };
    // Its namespace is the only record that a node is down by podlife's doing.
    if (stillDown.has(runId)) {
      sayKept(unread);
      continue;
    }
    cleaning.things.push(...(await new Leftovers(kube, runId, withFolder, unread.length > 0).describe()));
    const undone = dryRun ? withFolder : await undoChanges(withFolder, runId, cleaning);
    const stuck = withFolder.filter((node) => !undone.includes(node)).map(({ name }) => name);
    const unrepaired = listed.filter((name) => unread.includes(name) || stuck.includes(name));
    sayKept(unrepaired);
    if (!dryRun)
      cleaning.failures.push(...(await new Leftovers(kube, runId, undone, unrepaired.length > 0).remove(limitMs)));
  }
  return cleaning;
}

/** Those that the run changed. One that has left the cluster can never be repaired. */
async function nodesStillThere(kube: Kube, namespace: KubeObject | undefined): Promise<string[]> {
  const nodes = await pLimit(8).map(nodesOf(namespace) ?? [], (name) => kube.get('Node', name));
  return nodes.flatMap((node) => node?.metadata.name ?? []);
}

/** Gives the nodes on which it worked. */
async function undoChanges(nodes: NodeAccess[], runId: string, cleaning: Cleaning): Promise<NodeAccess[]> {
  const undone = await pLimit(8).map(nodes, async (node) => {
    try {
      await new Scratch(node, runId).undoChanges();
      return [node];
    } catch (error) {
      cleaning.failures.push(messageOf(error));
      return [];
    }
  });
  return undone.flat();
}

/** Boots the nodes that dead runs had taken down. Gives the runs for which that could not be done. */
async function bringBack(
  kube: Kube,
  dead: KubeObject[],
  nodes: NodeAccess[],
  options: Options,
  cleaning: Cleaning,
): Promise<Set<string | undefined>> {
  const { dryRun, limitMs } = options;
  const stillDown = new Set<string | undefined>();
  for (const namespace of dead) {
    for (const { node, restartPolicy } of takenDown(namespace)) {
      const access = nodes.find(({ name }) => name === node);
      try {
        if (!access?.driver.power) throw new Error(repair(options, namespace));
        cleaning.things.push(`the shutdown of ${node}, whose restart policy was ${restartPolicy}`);
        if (dryRun) continue;
        await access.driver.power.restore(node, restartPolicy);
        await access.connect(limitMs);
        await forgetTakenDown(kube, namespace.metadata.name, node);
      } catch (error) {
        cleaning.failures.push(
          `The run ${runOf(namespace) ?? ''} was killed while it had ${node} down. ${messageOf(error)}`,
        );
        stillDown.add(runOf(namespace));
      }
    }
  }
  return stillDown;
}

/** By node, the runs that have a folder there. A node that is down matters only if a dead run may have used it. */
async function scratchFolders(
  nodes: NodeAccess[],
  dead: KubeObject[],
  cleaning: Cleaning,
): Promise<Map<NodeAccess, string[]>> {
  const folders = new Map<NodeAccess, string[]>();
  const failures = new Map<string, string>();
  await pLimit(8).map(nodes, async (node) => {
    try {
      folders.set(node, lines((await node.attempt(['ls', scratchRoot])).stdout));
    } catch (error) {
      failures.set(node.name, `Could not look at ${node.name}: ${messageOf(error)}`);
    }
  });
  for (const [node, failure] of failures) {
    const matters = folders.size === 0 || dead.some((namespace) => nodesOf(namespace)?.includes(node) ?? true);
    (matters ? cleaning.failures : cleaning.notes).push(failure);
  }
  return folders;
}

function repair({ invocation }: Options, namespace: KubeObject | undefined): string {
  return `To repair that: ${repairCommand(invocation, driverOf(namespace))}`;
}

/** How the user called podlife. */
export interface Invocation {
  settings: Settings;
  configFile?: string;
}

/** A label that every node has. */
const everyNode = 'kubernetes.io/hostname';

/** The `clean` that reaches the same cluster, and all its nodes by the dead run's driver if that is known. */
export function repairCommand({ settings, configFile }: Invocation, deadDriver?: string): string {
  const driver = deadDriver ?? settings.nodeDriver;
  const flags = {
    '--context': settings.inCluster ? 'NAME' : settings.context,
    '--kubeconfig': settings.kubeconfig,
    '--config': configFile,
    '--node-driver': driver,
    '--witness-image': driver === 'pod' ? settings.witnessImage : undefined,
    // A run also changes nodes outside its selector, which a configuration file would apply again.
    '--nodes': settings.nodes !== undefined && (configFile ?? process.env.PODLIFE_CONFIG) ? everyNode : undefined,
  };
  return join(['podlife', 'clean', ...Object.entries(flags).flatMap(([flag, value]) => (value ? [flag, value] : []))]);
}
