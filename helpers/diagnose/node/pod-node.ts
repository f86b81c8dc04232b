// What a pod's node has to say about it.
import { type Pod, isReady } from '../../kube/objects.js';
import { lines } from '../../node/scratch.js';
import type { Link } from '../explanation.js';
import type { Inquiry } from '../inquiry.js';
import { uidOnNode } from '../objects.js';
import { deleting, formatDuration } from '../wording.js';

export async function nodeDown(
  inquiry: Inquiry,
  name: string,
  subject = `Its node ${name}`,
): Promise<Link | undefined> {
  const node = await inquiry.get('Node', name);
  if (node === null) {
    const advice =
      'Wait a minute: kube-controller-manager removes the pods of a deleted node. If it does not, read its log.';
    return { says: `${subject} no longer exists.`, cause: 'node-down', culprit: name, next: { advice } };
  }
  if (node === undefined || isReady(node)) return undefined;
  const ready = node.status?.conditions?.find(({ type }) => type === 'Ready');
  const since = ready?.lastTransitionTime
    ? ` for ${formatDuration(inquiry.now - Date.parse(ready.lastTransitionTime))}`
    : '';
  if (ready?.status === 'False' && ready.message?.includes('node is shutting down')) {
    const advice = `Wait for the shutdown to end. A controller replaces the pods that it owns; any other stays Failed when ${name} is back.`;
    return {
      says: `${subject} has been shutting down${since}, and its kubelet stops every pod.`,
      cause: 'node-shutdown',
      culprit: name,
      next: { advice },
    };
  }
  return {
    says: `${subject} has been ${ready?.status === 'False' ? 'not ready' : 'down'}${since}: ${ready?.message ?? 'it has never reported.'}`,
    cause: 'node-down',
    culprit: name,
    next: {
      advice: `Bring ${name} and its kubelet back. Only if the machine is off for good, delete the node, which frees its pods:`,
      ...deleting(node),
    },
  };
}

export async function missingRoute(inquiry: Inquiry, pod: Pod, node: string): Promise<Link | undefined> {
  // Without an address, the plugin may still be at work.
  if (pod.spec?.hostNetwork || !pod.status?.podIP) return undefined;
  const output = await inquiry.runScript(node, 'routes', 'diagnose-routes', () => []);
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
      ...deleting(pod),
    },
  };
}

export async function podsOn(inquiry: Inquiry, node: string): Promise<Pod[] | undefined> {
  const only = {
    what: `on ${node}`,
    query: { fieldSelector: `spec.nodeName=${node}` },
    matches: ({ spec }: Pod) => spec?.nodeName === node,
  };
  return (await inquiry.listAny<Pod>({ apiVersion: 'v1', kind: 'Pod', only }, 4))?.items;
}

const rejectFlag = 0x200;

/** From the output of `diagnose-routes.sh`: by UID, whether each pod has a default route in either address family. */
export function parseRoutes(output: string): Map<string, boolean> {
  const pods = new Map<string, boolean>();
  let uid = '';
  for (const fields of lines(output).map((line) => line.trim().split(/\s+/))) {
    if (fields[0] === 'pod' && fields.length === 2) {
      uid = fields[1] ?? '';
      pods.set(uid, false);
    } else if (isDefault(fields)) pods.set(uid, true);
  }
  return pods;
}

/** A line of /proc/net/ipv6_route has 10 fields, and one of /proc/net/route 11. Every IPv6 table has a default that rejects. */
function isDefault(fields: string[]): boolean {
  const [destination, mask, flags] =
    fields.length === 10 ? [fields[0], fields[1], fields[8]] : [fields[1], fields[7], fields[3]];
  return /^0+$/.test(destination ?? '') && /^0+$/.test(mask ?? '') && (parseInt(flags ?? '', 16) & rejectFlag) === 0;
}
