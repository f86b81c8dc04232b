// A StatefulSet updates no pod while one is unready, not even that one: https://github.com/kubernetes/kubernetes/issues/67250
import { type Pod, describeObject } from '../../kube/objects.js';
import type { Link } from '../explanation.js';
import type { Inquiry } from '../inquiry.js';
import { deleting } from '../wording.js';

/** These come of the pod's spec, so a new one may not have them. Any other cause would meet the new pod too. */
const ofItsSpec = [
  'image',
  'container',
  'crash-loop',
  'missing-object',
  'unschedulable',
  'not-ready',
  'init-container',
];

/** Takes what is wrong with an unready pod. If its template has changed since, that is no longer the thing to mend. */
export async function unlessOutdated(inquiry: Inquiry, pod: Pod, links: Link[]): Promise<Link[]> {
  const { ownerReferences = [], labels = {}, namespace, name } = pod.metadata;
  const owner = ownerReferences.find(({ kind, apiVersion }) => kind === 'StatefulSet' && apiVersion === 'apps/v1');
  if (!owner || links.length === 0 || !links.every(({ cause = '' }) => ofItsSpec.includes(cause))) return links;
  const set = await inquiry.get('StatefulSet', owner.name, namespace);
  const wanted = set?.status?.updateRevision;
  if (!set || wanted === undefined || wanted === (labels['controller-revision-hash'] ?? wanted)) return links;
  const { updateStrategy, podManagementPolicy } = set.spec ?? {};
  const isHeldBack =
    updateStrategy?.type === 'OnDelete' ||
    Number(name.split('-').at(-1)) < (updateStrategy?.rollingUpdate?.partition ?? 0);
  if (isHeldBack || podManagementPolicy === 'Parallel') return links;
  return [
    {
      says: `It was made from an earlier template of ${describeObject({ ...set, kind: 'StatefulSet' })}, which replaces no pod while one is unready.`,
      because: links.map(({ says }) => ({ says })),
      cause: 'old-revision',
      next: {
        advice: 'Unless it is about to turn ready, delete it, so that it is made again from the present template:',
        ...deleting(pod),
      },
    },
  ];
}
