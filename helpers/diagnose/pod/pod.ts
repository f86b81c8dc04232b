import { keepSecretsOf } from '../../config/manifests/secrets.js';
import { type Pod, describeObject, isReady } from '../../kube/objects.js';
import { isFinished } from '../../kube/workloads.js';
import { withoutSecrets } from '../../support/redact.js';
import { eventsOf, warningsOf } from '../events.js';
import { type Link, isUnwell } from '../explanation.js';
import { terminating } from '../finalizers.js';
import type { Inquiry } from '../inquiry.js';
import { missingRoute, nodeDown } from '../node/pod-node.js';
import { processesOf } from '../node/processes.js';
import { staleMemoryLimit } from '../node/runtime.js';
import { claimsOf } from '../objects.js';
import { mountsOf } from '../storage/mounts.js';
import { examineClaim } from '../storage/storage.js';
import { brokenVolumes } from '../storage/volumes.js';
import { staleRunningStatus } from './grace.js';
import { stoppedByKubelet } from './kubelet-stop.js';
import { unlessOutdated } from './old-revision.js';
import { failure, notReady, partlyEnded, sidecarNeverProbed } from './pod-progress.js';
import { containerLinks, needsMissing, restartingAll, setUpLinks, unscheduled } from './pod-status.js';
import { pullUnderWay, waitsForPull } from './pulls.js';
import { whyPodStays } from './stuck-pod.js';

/** The causes quote the pod's status and events, which can hold its arguments and its environment. */
export async function examinePod(inquiry: Inquiry, pod: Pod): Promise<Link> {
  keepSecretsOf(pod);
  const redacted = (link: Link): Link => ({
    ...link,
    says: withoutSecrets(link.says),
    because: link.because?.map(redacted),
  });
  const link = await examine(inquiry, pod);
  return { ...link, because: link.because?.map(redacted) };
}

async function examine(inquiry: Inquiry, pod: Pod): Promise<Link> {
  const name = describeObject(pod);
  const { phase = 'Pending' } = pod.status ?? {};
  if (pod.metadata.deletionTimestamp) return terminating(pod, inquiry.now, await whyPodStays(inquiry, pod));
  // A pod that always restarts its containers ends only if the kubelet stops it, whatever they exit with.
  if (phase === 'Succeeded' && pod.spec?.restartPolicy !== 'Always') return { says: `${name} has completed.` };
  if (isFinished(pod)) {
    const says = phase === 'Failed' ? `${name} has failed.` : `${name} reads Succeeded, but was meant to run on.`;
    return { says, because: [failure(pod, pod.status?.reason ? [] : await warningsOf(inquiry, pod))] };
  }

  const node = pod.spec?.nodeName;
  const links = node ? await whyUnwell(inquiry, pod, node) : await whyUnscheduled(inquiry, pod);
  const because = isReady(pod) ? links : await unlessOutdated(inquiry, pod, links);
  if (isReady(pod))
    return {
      says: because.length > 0 ? `${name} reads Ready, but is not well.` : `${name} is running and ready.`,
      because,
    };
  return { says: `${name} is ${phase === 'Running' ? 'running but not ready' : phase.toLowerCase()}.`, because };
}

async function whyUnscheduled(inquiry: Inquiry, pod: Pod): Promise<Link[]> {
  const claims = await claimLinks(inquiry, pod);
  return claims.length > 0 ? claims : [unscheduled(pod)];
}

async function whyUnwell(inquiry: Inquiry, pod: Pod, node: string): Promise<Link[]> {
  const down = await nodeDown(inquiry, node);
  if (down) return [down];
  const [route, mounts = [], processes, events, claims, limit] = await Promise.all([
    missingRoute(inquiry, pod, node),
    mountsOf(inquiry, pod, node),
    processesOf(inquiry, pod, node),
    eventsOf(inquiry, pod),
    pod.status?.phase === 'Pending' ? claimLinks(inquiry, pod) : [],
    staleMemoryLimit(inquiry, pod, node),
  ]);
  const { now } = inquiry;
  const warnings = events.filter(({ type }) => type === 'Warning');
  const pull = pullUnderWay(pod, events, now);
  // The status, and any earlier warning, is from before the pull began.
  if (pull) return [waitsForPull(pull, node)];
  if (limit) return [{ ...limit, because: containerLinks(pod, warnings, now).map(({ says }) => ({ says })) }];
  const unprobed = sidecarNeverProbed(pod, await inquiry.get('Node', node), now);
  if (unprobed) return [unprobed];
  const restart = restartingAll(pod, now);
  const links = [
    ...(route ? [route] : []),
    ...(await brokenVolumes(inquiry, pod, node, mounts)),
    ...(restart ? [restart] : stoppedByKubelet({ pod, node, events, processes, now })),
    ...(claims.length > 0 ? claims : setUpLinks(pod, warnings, now)),
    ...containerLinks(pod, warnings, now),
  ];
  if (links.length > 0) return links;
  const next = { advice: `Ask again in a moment. If the status still lags, see that the kubelet on ${node} runs.` };
  const [stale] = staleRunningStatus(pod, processes);
  if (stale) return [{ ...stale, cause: 'stale-status', next }];
  return isReady(pod) ? [] : [partlyEnded(pod, now) ?? notReady(pod, warnings, now)];
}

async function claimLinks(inquiry: Inquiry, pod: Pod): Promise<Link[]> {
  const { namespace = '' } = pod.metadata;
  const links = claimsOf(pod).map(async (name): Promise<Link[]> => {
    const claim = await inquiry.get('PersistentVolumeClaim', name, namespace);
    if (claim === null) return [needsMissing(`PersistentVolumeClaim ${namespace}/${name}`)];
    return claim ? [await examineClaim(inquiry, claim)] : [];
  });
  return (await Promise.all(links)).flat().filter(isUnwell).slice(0, 3);
}
