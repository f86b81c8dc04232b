import { type Kinds, type KubeObject, type Pod, describeObject, isReady } from '../kube/objects.js';
import { findRemains } from './discovery.js';
import { type Finding, causesOf, isUnwell } from './explanation.js';
import { finalizerFindings, orUnknown } from './finalizers.js';
import type { Inquiry } from './inquiry.js';
import { missingRoute, nodeDown } from './pod-node.js';
import { containerFindings } from './pod-status.js';
import { examinePod } from './pod.js';
import { examineClaim } from './storage.js';
import { some, terminatingFor } from './wording.js';

type Namespace = Kinds['Namespace'];

/** Of each kind. They bound the work and the output, whatever the namespace holds. */
const most = { examined: 8, shown: 3, nodes: 8 };

export async function examineNamespace(inquiry: Inquiry, namespace: Namespace): Promise<Finding> {
  const name = describeObject(namespace);
  if (namespace.metadata.deletionTimestamp) {
    const because = await whyNamespaceStays(inquiry, namespace);
    return { says: `${name} ${terminatingFor(namespace, inquiry.now)}.`, because };
  }
  const because = await unwellContent(inquiry, namespace.metadata.name);
  return {
    says: `${name} is active${because.length > 0 ? ', and not all in it is well.' : ', and nothing was found wrong with its pods or claims.'}`,
    because,
  };
}

async function whyNamespaceStays(inquiry: Inquiry, namespace: Namespace): Promise<Finding[]> {
  const { name } = namespace.metadata;
  const [pods, claims, { unavailable, others }] = await Promise.all([
    inquiry
      .list('Pod', name)
      .then((all) => sample(inquiry, longestDeletedFirst(all?.items), (pod) => examinePod(inquiry, pod))),
    inquiry.list('PersistentVolumeClaim', name),
    findRemains(inquiry, name),
  ]);
  const deletedClaims = claims?.items.filter(({ metadata }) => metadata.deletionTimestamp) ?? [];
  const held = others
    .flatMap(({ items }) => items)
    .filter(({ metadata }) => metadata.deletionTimestamp && metadata.finalizers?.length);
  const foreign = namespace.spec?.finalizers?.filter((finalizer) => finalizer !== 'kubernetes') ?? [];
  const findings = [
    ...pods,
    ...(await sample(inquiry, deletedClaims, (claim) => examineClaim(inquiry, claim, { followPods: false }))),
    ...heldByFinalizers(held),
    ...unavailable.slice(0, most.shown),
    ...finalizerFindings(namespace),
    ...foreign.slice(0, most.shown).map(specFinalizer),
  ];
  if (findings.some(isUnwell)) return findings;

  inquiry.couldNotSee(`Secrets in ${name}`, 'podlife does not read them');
  const left = others.map(({ items, total }) => `${total} ${items[0]?.kind ?? ''}`);
  const conditions = conditionFindings(namespace);
  return [
    ...findings,
    ...(left.length > 0 ? [{ says: `Not yet deleted: ${some(left, 8)}.` }] : []),
    ...conditions,
    ...(conditions.some(isUnwell) ? [] : orUnknown([], namespace)),
  ];
}

/** A finalizer that only the namespace's conditions know of is on something that was not listed, such as a Secret. */
function conditionFindings({ metadata, status }: Namespace): Finding[] {
  const columns = 'custom-columns=NAME:.metadata.name,FINALIZERS:.metadata.finalizers';
  const next = {
    advice: 'Find what holds that finalizer, starting with the Secrets, and see that its controller runs:',
    kubectl: ['get', 'secrets', '-n', metadata.name, '-o', columns],
  };
  return (status?.conditions ?? [])
    .filter((condition) => condition.status === 'True')
    .map(({ type, message = '' }) => ({
      says: `Its condition ${type} says: ${message}`,
      ...(type === 'NamespaceFinalizersRemaining' && { cause: 'finalizer', next }),
    }));
}

async function unwellContent(inquiry: Inquiry, name: string): Promise<Finding[]> {
  const [pods = [], claims = []] = await Promise.all([
    inquiry.list('Pod', name).then((all) => all?.items),
    inquiry.list('PersistentVolumeClaim', name).then((all) => all?.items),
  ]);
  const live = pods.filter(({ metadata, status }) => metadata.deletionTimestamp ?? status?.phase !== 'Succeeded');
  const nodes = [...new Set(live.flatMap(({ spec }) => spec?.nodeName ?? []))];
  if (nodes.length > most.nodes)
    inquiry.couldNotSee(`routes on ${nodes.length - most.nodes} more nodes`, 'there are too many');

  const isSuspect = async (pod: Pod): Promise<boolean> => {
    if (pod.metadata.deletionTimestamp || !isReady(pod) || containerFindings(pod, [], inquiry.now).length > 0)
      return true;
    const node = pod.spec?.nodeName ?? '';
    if (!nodes.slice(0, most.nodes).includes(node)) return false;
    return Boolean((await nodeDown(inquiry, node)) ?? (await missingRoute(inquiry, pod, node)));
  };
  const suspicions = await Promise.all(live.map(isSuspect));
  const suspects = live.filter((_, index) => suspicions[index]);
  // A Ready pod may sit on a dead mount, which only a closer look shows.
  const examined = suspects.length > 0 ? suspects : live;
  const unbound = claims.filter(({ metadata, status }) => metadata.deletionTimestamp ?? status?.phase !== 'Bound');
  const findings = await Promise.all([
    sample(inquiry, examined, (pod) => examinePod(inquiry, pod), isUnwell),
    sample(inquiry, unbound, (claim) => examineClaim(inquiry, claim), isUnwell),
  ]);
  return findings.flat();
}

/** Examines the first few objects and shows fewer, those with different causes first. */
async function sample<T extends KubeObject>(
  inquiry: Inquiry,
  objects: T[],
  examine: (object: T) => Promise<Finding>,
  matters: (finding: Finding) => boolean = () => true,
): Promise<Finding[]> {
  const kind = objects[0]?.kind ?? '';
  if (objects.length > most.examined)
    inquiry.couldNotSee(`${objects.length - most.examined} more ${kind}s closely`, 'there are too many');
  const findings = (await Promise.all(objects.slice(0, most.examined).map(examine))).filter(matters);
  const causes = findings.map((finding) => causesOf(finding)[0]?.cause);
  const novel = findings.filter((_, index) => causes.indexOf(causes[index]) === index);
  const shown = [...new Set([...novel, ...findings])].slice(0, Math.max(most.shown, novel.length));
  const more = findings.length - shown.length;
  return more > 0
    ? [...shown, { says: `${more} more of the ${kind}s examined ${more > 1 ? 'have' : 'has'} one of these causes.` }]
    : shown;
}

function longestDeletedFirst(pods: Pod[] = []): Pod[] {
  const due = ({ metadata }: Pod): string => metadata.deletionTimestamp ?? '9';
  return pods.toSorted((a, b) => due(a).localeCompare(due(b)));
}

/** One example of each finalizer, with a count of the other objects that it holds. */
function heldByFinalizers(objects: KubeObject[]): Finding[] {
  const finalizers = [...new Set(objects.flatMap(({ metadata }) => metadata.finalizers ?? []))];
  const findings = finalizers.slice(0, most.examined).flatMap((finalizer) => {
    const [first, ...rest] = objects.filter(({ metadata }) => metadata.finalizers?.includes(finalizer));
    if (!first) return [];
    const because = rest.length > 0 ? [{ says: `It also holds ${some(rest.map(describeObject))}.` }] : [];
    return finalizerFindings({ ...first, metadata: { ...first.metadata, finalizers: [finalizer] } }).map((finding) => ({
      ...finding,
      because,
    }));
  });
  const more = finalizers.slice(most.examined);
  return more.length > 0 ? [...findings, { says: `More finalizers hold other objects: ${some(more)}.` }] : findings;
}

function specFinalizer(finalizer: string): Finding {
  const advice = `See that the controller that owns ${finalizer} runs. Only the namespace's finalize subresource can remove it.`;
  return { says: `The finalizer ${finalizer} in its spec holds it.`, cause: 'finalizer', next: { advice } };
}
