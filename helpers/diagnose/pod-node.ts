// What a pod's node has to say about it.
import { type Pod, isReady } from '../kube/objects.js';
import type { Finding } from './explanation.js';
import type { Inquiry } from './inquiry.js';
import { type Mount, parseMounts, volumeOf } from './mounts.js';
import { parseRoutes } from './routes.js';
import { kubectlTarget, span } from './wording.js';

/** The kubelet knows a static pod by its manifest's hash, not by the UID of its mirror. */
export function uidOnNode({ metadata }: Pod): string {
  return metadata.annotations?.['kubernetes.io/config.mirror'] ?? metadata.uid ?? '';
}

export async function nodeDown(inquiry: Inquiry, name: string): Promise<Finding | undefined> {
  const node = await inquiry.get('Node', name);
  if (node === null) {
    const advice =
      'Wait a minute: kube-controller-manager removes the pods of a deleted node. If it does not, read its log.';
    return { says: `Its node ${name} no longer exists.`, cause: 'node-down', next: { advice } };
  }
  if (node === undefined || isReady(node)) return undefined;
  const ready = node.status?.conditions?.find(({ type }) => type === 'Ready');
  const since = ready?.lastTransitionTime ? ` for ${span(inquiry.now - Date.parse(ready.lastTransitionTime))}` : '';
  return {
    says: `Its node ${name} has been ${ready?.status === 'False' ? 'not ready' : 'down'}${since}: ${ready?.message ?? 'it has never reported.'}`,
    cause: 'node-down',
    next: {
      advice: `Bring ${name} and its kubelet back. Only if the machine is off for good, delete the node, which frees its pods:`,
      kubectl: ['delete', 'node', name],
    },
  };
}

export async function missingRoute(inquiry: Inquiry, pod: Pod, node: string): Promise<Finding | undefined> {
  // Without an address, the plugin may still be at work.
  if (pod.spec?.hostNetwork || !pod.status?.podIP) return undefined;
  const output = await inquiry.onNode(node, 'routes', 'diagnose-routes', () => []);
  if (output === undefined) return undefined;
  const routed = parseRoutes(output).get(uidOnNode(pod));
  const what = `the routes of ${pod.metadata.name}`;
  if (routed === undefined) inquiry.couldNotSee(what, `no process of it was found on ${node}`);
  if (routed !== false) return undefined;
  if (pod.spec?.runtimeClassName) {
    inquiry.couldNotSee(
      what,
      `the node shows no default route, but the runtime class ${pod.spec.runtimeClassName} may keep its own`,
    );
    return undefined;
  }
  return {
    says: `Its sandbox on ${node} has no default route. A restarted container gets the same sandbox.`,
    cause: 'no-default-route',
    next: {
      advice: `See that the network plugin on ${node} is ready and has no stale CNI configuration. Then replace the pod, to get a new sandbox:`,
      kubectl: ['delete', ...kubectlTarget(pod)],
    },
  };
}

export async function mountsOf(inquiry: Inquiry, pod: Pod, node: string): Promise<Mount[]> {
  const what = `the mounts of ${pod.metadata.name}`;
  return parseMounts(
    (await inquiry.onNode(node, what, 'diagnose-mounts', ({ kubeletRoot }) => [kubeletRoot, uidOnNode(pod)])) ?? '',
  );
}

/** Puts each finding about a mount under the volume, and the claim, that it belongs to. */
export async function byVolume(
  inquiry: Inquiry,
  pod: Pod,
  mounts: Mount[],
  judge: (mount: Mount) => Finding | undefined,
): Promise<Finding[]> {
  const judged = mounts.flatMap((mount) => {
    const finding = judge(mount);
    return finding ? [{ volume: volumeOf(mount), finding }] : [];
  });
  if (judged.length === 0) return [];
  const claims = await Promise.all(
    claimsOf(pod).map((name) => inquiry.get('PersistentVolumeClaim', name, pod.metadata.namespace)),
  );
  return judged.slice(0, 3).map(({ volume, finding }) => {
    const claim = claims.find((each) => each?.spec?.volumeName === volume);
    return {
      says: `The volume ${volume}${claim ? ` of the claim ${claim.metadata.name}` : ''} is mounted.`,
      because: [finding],
    };
  });
}

export function claimsOf({ metadata, spec }: Pod): string[] {
  return (spec?.volumes ?? []).flatMap(({ name, ephemeral, persistentVolumeClaim }) =>
    ephemeral ? `${metadata.name}-${name}` : (persistentVolumeClaim?.claimName ?? []),
  );
}

/** A terminating namespace takes no new events, so there the kubelet's log is the only witness. */
export async function kubeletError(inquiry: Inquiry, pod: Pod, node: string): Promise<string | undefined> {
  const what = `the kubelet's log of ${pod.metadata.name}`;
  const line = await inquiry.onNode(node, what, 'diagnose-log', ({ kubeletUnit }) => [
    kubeletUnit ?? 'kubelet',
    uidOnNode(pod),
  ]);
  return (
    line
      ?.replace(/^[^\]]*\] /, '')
      .replace(/\\+"/g, '"')
      .trim() || undefined
  );
}
