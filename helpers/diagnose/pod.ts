import { type Pod, describeObject, isReady } from '../kube/objects.js';
import { type Finding, isUnwell } from './explanation.js';
import { orUnknown } from './finalizers.js';
import type { Inquiry } from './inquiry.js';
import { brokenMount } from './mounts.js';
import { byVolume, claimsOf, missingRoute, mountsOf, nodeDown, uidOnNode } from './pod-node.js';
import { containerFindings, failure, notReady, setUpFindings, unscheduled } from './pod-status.js';
import { examineClaim } from './storage.js';
import { whyPodStays } from './stuck-pod.js';
import { terminatingFor } from './wording.js';

export async function examinePod(inquiry: Inquiry, pod: Pod): Promise<Finding> {
  const name = describeObject(pod);
  const { phase = 'Pending' } = pod.status ?? {};
  if (pod.metadata.deletionTimestamp) {
    return {
      says: `${name} ${terminatingFor(pod, inquiry.now)}.`,
      because: orUnknown(await whyPodStays(inquiry, pod), pod),
    };
  }
  if (phase === 'Succeeded') return { says: `${name} has completed.` };
  if (phase === 'Failed') return { says: `${name} has failed.`, because: [failure(pod)] };

  const node = pod.spec?.nodeName;
  const because = node ? await whyUnwell(inquiry, pod, node) : await whyUnscheduled(inquiry, pod);
  if (isReady(pod))
    return {
      says: because.length > 0 ? `${name} reads Ready, but is not well.` : `${name} is running and ready.`,
      because,
    };
  return { says: `${name} is ${phase === 'Running' ? 'running but not ready' : phase.toLowerCase()}.`, because };
}

async function whyUnscheduled(inquiry: Inquiry, pod: Pod): Promise<Finding[]> {
  const claims = await claimFindings(inquiry, pod);
  return claims.length > 0 ? claims : [unscheduled(pod)];
}

async function whyUnwell(inquiry: Inquiry, pod: Pod, node: string): Promise<Finding[]> {
  const down = await nodeDown(inquiry, node);
  if (down) return [down];
  const [route, mounts, warnings, claims] = await Promise.all([
    missingRoute(inquiry, pod, node),
    mountsOf(inquiry, pod, node),
    isReady(pod) ? [] : inquiry.warnings(pod, [pod.metadata.uid, uidOnNode(pod)]),
    pod.status?.phase === 'Pending' ? claimFindings(inquiry, pod) : [],
  ]);
  const findings = [
    ...(route ? [route] : []),
    ...(await byVolume(inquiry, pod, mounts, (mount) => brokenMount(mount, node))),
    ...(claims.length > 0 ? claims : setUpFindings(pod, warnings)),
    ...containerFindings(pod, warnings, inquiry.now),
  ];
  return findings.length > 0 || isReady(pod) ? findings : [notReady(pod, warnings)];
}

async function claimFindings(inquiry: Inquiry, pod: Pod): Promise<Finding[]> {
  const { namespace = '' } = pod.metadata;
  const findings = claimsOf(pod).map(async (name): Promise<Finding[]> => {
    const claim = await inquiry.get('PersistentVolumeClaim', name, namespace);
    if (claim !== null) return claim ? [await examineClaim(inquiry, claim)] : [];
    const object = `PersistentVolumeClaim ${namespace}/${name}`;
    return [
      {
        says: `It needs ${object}, which does not exist.`,
        cause: 'missing-object',
        next: { advice: `Create ${object}, or correct its name in the pod's spec.` },
      },
    ];
  });
  return (await Promise.all(findings)).flat().filter(isUnwell).slice(0, 3);
}
