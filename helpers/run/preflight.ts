import { setMaxListeners } from 'node:events';
import { ask } from '../cluster/engine.js';
import { checkInotify, inotifyInside, localInotify, roomForPods } from '../cluster/inotify.js';
import { findEngineOf } from '../cluster/own-cluster.js';
import { usualDemand } from '../cluster/provider.js';
import { Attempt } from '../fixtures/attempt.js';
import { furnish, namespaceManifest, needsScc } from '../fixtures/run-namespace.js';
import type { Testbed } from '../fixtures/testbed.js';
import { Witnesses } from '../fixtures/witness/witnesses.js';
import { Recorder } from '../history/recorder.js';
import type { ClusterFacts } from '../history/results.js';
import { type Pod, isControlPlane, isReady, runLabel } from '../kube/objects.js';
import { notYet } from '../kube/wait.js';
import { groupByWorkload } from '../kube/workloads.js';
import { marksOf } from '../model/life.js';
import { readCniConfig } from '../node/cni-config.js';
import { Refusal, messageOf } from '../support/exit.js';
import { beginning } from './attempt.js';
import { cleanUp } from './clean-up.js';
import type { Job, Tested } from './open-cluster.js';
import { becomeSoleDisrupter, journalNodes, keepClaim, nodeAnnotations, ownerAnnotations } from './ownership.js';
import { type Role, checkRights } from './rights.js';

export async function checkDriverRights(testbed: Testbed): Promise<void> {
  const { target, hosts, settings } = testbed;
  const roles: Role[] = [];
  if (hosts.driver) roles.push('podlife-node-access');
  if (hosts.driver?.name === 'pod') roles.push('podlife-pod-driver');
  if (settings.drain) roles.push('podlife-drain');
  if (await needsScc(testbed)) roles.push('podlife-openshift');
  return checkRights(target.kube, roles);
}

/** A driver that cannot connect is a mistake to mend. A node with no shell cannot be, so the run goes on without one. */
export async function reachNodes({ target, hosts }: Testbed): Promise<void> {
  const { driver } = hosts;
  if (!driver) return;
  try {
    await Promise.all(target.workers.map((node) => hosts.inspect(node)));
  } catch (error) {
    const message = messageOf(error);
    if (!/bash.*(not found|no such file)|no bash/i.test(message))
      throw new Refusal(`The ${driver.name} node driver does not work. ${message}`);
    await hosts.giveUpDriver(`The nodes have no shell that podlife can use. ${message}`);
  }
}

/** The nodes of a user's kind cluster share a kernel too. Gives how many pods fit, or refuses if a scenario's do not. */
export async function roomOnUsersKind({ testbed, context }: Tested, job: Job): Promise<number | undefined> {
  if (testbed.hosts.driver?.name !== 'container') return undefined;
  const engine = await findEngineOf(context.slice('kind-'.length));
  if (!engine) return undefined;
  const { signal, progress, demand = usualDemand } = job;
  const imageOfNode = async (): Promise<string> =>
    (await ask(engine, ['inspect', '--format', '{{.Image}}', testbed.target.workers[0] ?? ''], { signal })).trim();
  const inotify =
    engine.kind === 'private'
      ? await localInotify(signal)
      : await inotifyInside(engine, { image: await imageOfNode() }, { signal });
  if (!inotify) return undefined;
  const noNewNodes = { controlPlanes: 0, workers: 0 };
  for (const line of checkInotify(inotify, noNewNodes, demand.pods)) progress.say(line);
  return roomForPods(inotify, noNewNodes);
}

export async function createRunNamespace(testbed: Testbed, signal: AbortSignal): Promise<void> {
  const { kube, namespace, allowed } = testbed.target;
  const disrupts = allowed.length > 0;
  await kube.create(
    namespaceManifest(testbed, namespace, { ...ownerAnnotations(disrupts), ...nodeAnnotations(testbed) }),
  );
  if (disrupts) await becomeSoleDisrupter(kube, namespace, signal);
  keepClaim(testbed);
  journalNodes(testbed);
  await Promise.all([furnish(testbed, namespace, signal), testbed.observers.start()]);
}

/** A witness starts on each worker and, on a new cluster, reaches the API by its DNS name. Ready nodes show neither. */
export async function checkReadiness({ testbed, own }: Tested, signal: AbortSignal): Promise<void> {
  const { workers } = testbed.target;
  const attempt = unrecordedAttempt(testbed, 'readiness', signal);
  const dials = own && { dns: 'http://kubernetes.default:443/' };
  await Promise.all(
    workers.map(async (node, index) => {
      const pod = await new Witnesses(attempt).start({ name: `ready-${index}`, node, dials });
      if (!dials) return;
      await attempt.wait(`a pod on ${node} to reach the API by its DNS name`, attempt.budget('recovery'), () => {
        const round = pod
          .lives()
          .flatMap((life) => marksOf(life, 'network'))
          .at(-1)?.detail;
        return (
          round === 'ok' ||
          notYet(
            round?.includes('route')
              ? 'it has no default route'
              : 'the name does not resolve, or the API does not answer',
          )
        );
      });
    }),
  );
  void cleanUp(attempt).then(() => attempt.observer.close());
}

/** For the pods of a set-up, which no check judges. */
export function unrecordedAttempt(testbed: Testbed, scenario: string, signal: AbortSignal): Attempt {
  const begin = beginning(testbed, { scenario, repeat: 1, try: 1, node: testbed.target.workers[0] });
  setMaxListeners(0, signal);
  return new Attempt(testbed, new Recorder(begin, () => undefined), [], signal);
}

export async function describeCluster({ testbed, context, own }: Tested): Promise<ClusterFacts> {
  const { nodes, workers, controlPlanes, bystander, storageClass, witnessImage, version } = testbed.target;
  const { driver } = testbed.hosts;
  const used = [...nodes.values()].filter(({ metadata }) =>
    [...workers, ...controlPlanes, bystander].includes(metadata.name),
  );
  const first = nodes.get(workers[0] ?? '')?.status?.nodeInfo;
  const inspected = driver && (await testbed.hosts.inspect(workers[0] ?? ''));
  return {
    kubernetesVersion: version,
    runtime: first?.containerRuntimeVersion ?? '',
    nodeImage: own?.nodeImage ?? first?.osImage ?? '',
    context,
    engine: own?.engine.kind,
    nodeDriver: driver?.name ?? 'none',
    networkPlugins: inspected && (await readCniConfig(inspected.access, inspected.layout.cniConfig))?.plugins,
    storageClass: storageClass?.metadata.name,
    witnessImage,
    nodes: used.map((node) => {
      const info = node.status?.nodeInfo;
      return {
        name: node.metadata.name,
        role: isControlPlane(node) ? 'control-plane' : 'worker',
        kubeletVersion: info?.kubeletVersion ?? '',
        runtime: info?.containerRuntimeVersion ?? '',
        osImage: info?.osImage ?? '',
        kernel: info?.kernelVersion ?? '',
      };
    }),
  };
}

/** Nodes that are down and, where the run may disrupt them, workloads that are already unready. */
export async function unhealthyBefore({ testbed, own }: Tested): Promise<string[]> {
  const { nodes, allowed, workers, controlPlanes } = testbed.target;
  const down = [...nodes.values()]
    .filter((node) => !isReady(node))
    .map(({ metadata }) => `node ${metadata.name} is not Ready`);
  const pods: Pod[] = [];
  for (const node of own || allowed.length === 0 ? [] : new Set([...workers, ...controlPlanes])) {
    pods.push(
      ...(await testbed.target.kube.list('Pod', {
        fieldSelector: `spec.nodeName=${node}`,
        labelSelector: `!${runLabel}`,
      })),
    );
  }
  const unready = [...groupByWorkload(pods)].filter(([, members]) => !members.every(isReady));
  return [...down, ...unready.map(([workload]) => `${workload} has pods that are not ready`)];
}
