import { type Kinds, type KubeObject, type Pod, describeObject } from '../../kube/objects.js';
import { blockersOf, contentFailure, quotedRefusals } from '../admission/refusals.js';
import { type Change, type Link, causesOf, examineSample, firstOfEach, isUnwell, most } from '../explanation.js';
import { finalizerLinks, heldBy, orUnknown } from '../finalizers.js';
import type { Inquiry } from '../inquiry.js';
import { staleFlows } from '../node/flows.js';
import { examinePod } from '../pod/pod.js';
import { unwellPods } from '../pod/unwell-pods.js';
import { unwellWorkloads } from '../pod/workload.js';
import { examineClaim } from '../storage/storage.js';
import { describeTerminating, firstFew } from '../wording.js';
import { findRemains } from './discovery.js';

type Namespace = Kinds['Namespace'];

/** What keeps a deleted namespace. */
async function whyNamespaceStays(inquiry: Inquiry, namespace: Namespace): Promise<Link[]> {
  const { name } = namespace.metadata;
  const listedPods = inquiry.list('Pod', name).then((all) => all?.items ?? []);
  const [pods, podLinks, claims = [], { unavailable, others }] = await Promise.all([
    listedPods,
    listedPods.then((all) =>
      examineSample(inquiry, longestDeletedFirst(all.filter(isDeleted)), (pod) => examinePod(inquiry, pod)),
    ),
    inquiry.list('PersistentVolumeClaim', name).then((all) => all?.items),
    findRemains(inquiry, name),
  ]);
  const held = others
    .flatMap(({ items }) => items)
    .filter((object) => isDeleted(object) && object.metadata.finalizers?.length);
  const foreign = namespace.spec?.finalizers?.filter((finalizer) => finalizer !== 'kubernetes') ?? [];
  const links = [
    ...(await refusals(inquiry, namespace, [pods, claims, ...others.map(({ items }) => items)])),
    ...podLinks,
    ...(await examineSample(inquiry, claims.filter(isDeleted), (claim) =>
      examineClaim(inquiry, claim, { followPods: false }),
    )),
    ...heldByFinalizers(held),
    ...unavailable.slice(0, most.shown),
    ...finalizerLinks(namespace),
    ...foreign.slice(0, most.shown).map(specFinalizer),
  ];
  if (links.some(isUnwell)) return links;

  inquiry.couldNotSee(`Secrets in ${name}`, 'podlife does not read them');
  const undeleted = pods.filter((pod) => !isDeleted(pod));
  const left = [{ items: undeleted, total: undeleted.length }, ...others]
    .filter(({ total }) => total > 0)
    .map(({ items, total }) => `${total} ${items[0]?.kind ?? ''}`);
  const lastSteps: Change[] = [
    { operation: 'UPDATE', object: namespace, subresource: 'finalize' },
    { operation: 'DELETE', object: namespace },
  ];
  const rest = [...conditionLinks(namespace), ...(await knownToRefuse(inquiry, lastSteps))];
  return [
    ...links,
    ...(left.length > 0 ? [{ says: `Not yet deleted: ${firstFew(left, 8)}.` }] : []),
    ...rest,
    ...(rest.some(isUnwell) ? [] : orUnknown([], namespace)),
  ];
}

function isDeleted({ metadata }: KubeObject): boolean {
  return Boolean(metadata.deletionTimestamp);
}

/** The refusals that the namespace controller reports, or else those that its next deletions would meet. */
async function refusals(inquiry: Inquiry, namespace: Namespace, byKind: KubeObject[][]): Promise<Link[]> {
  const failure = contentFailure(namespace);
  // A conversion webhook fails podlife's own lists too.
  const text = [failure, ...inquiry.unseen.map(({ why }) => why).filter((why) => why.includes('conversion webhook'))];
  const quoted = await quotedRefusals(
    inquiry,
    text.join(', ').replace(/, $/, ''),
    'the deletion of its content',
    namespace.metadata.name,
  );
  if (quoted.some((link) => causesOf(link)[0]?.cause !== 'retry')) return quoted;
  const deletions = byKind.flatMap((objects): Change[] => {
    const object = objects.find((each) => !isDeleted(each));
    return object ? [{ operation: 'DELETE', object }] : [];
  });
  // Objects that remain are no failure of their own: each is examined.
  const otherErrors = failure.replace(/^[^:]*: |(, )?unexpected items still remain[^,]*, Resource=[\w.-]+/g, '');
  const isUnexplained = quoted.length === 0 && otherErrors !== '';
  return [
    ...(await knownToRefuse(inquiry, deletions)),
    ...quoted,
    ...(isUnexplained ? [failed('NamespaceDeletionContentFailure', failure)] : []),
  ];
}

/** Each blocker once, though it refuses many of the changes. */
async function knownToRefuse(inquiry: Inquiry, changes: Change[]): Promise<Link[]> {
  const blockers = await Promise.all(changes.map((change) => blockersOf(inquiry, change)));
  const all = blockers.flatMap(({ refusing }) => refusing);
  const stepOf = ({ next }: Link): string => JSON.stringify([next?.advice, next?.kubectl]);
  return firstOfEach(all, stepOf).slice(0, most.shown);
}

function failed(type: string, message: string): Link {
  const advice =
    "Remove what that error names; the namespace controller keeps trying. kube-controller-manager's log has each try.";
  return { says: `Its condition ${type} says: ${message}`, cause: 'deletion-failed', next: { advice } };
}

/** A finalizer that only the namespace's conditions know of is on something that was not listed, such as a Secret. */
function conditionLinks({ metadata, status }: Namespace): Link[] {
  const columns = 'custom-columns=NAME:.metadata.name,FINALIZERS:.metadata.finalizers';
  const next = {
    advice: 'Find what holds that finalizer, starting with the Secrets, and see that its controller runs:',
    kubectl: ['get', 'secrets', '-n', metadata.name, '-o', columns],
  };
  return (status?.conditions ?? [])
    .filter((condition) => condition.status === 'True')
    .map(({ type, message = '' }) =>
      type.endsWith('Failure')
        ? failed(type, message)
        : {
            says: `Its condition ${type} says: ${message}`,
            ...(type === 'NamespaceFinalizersRemaining' && { cause: 'finalizer', next }),
          },
    );
}

function longestDeletedFirst(pods: Pod[]): Pod[] {
  const due = ({ metadata }: Pod): string => metadata.deletionTimestamp ?? '';
  return pods.toSorted((a, b) => due(a).localeCompare(due(b)));
}

/** One example of each finalizer, with a count of the other objects that it holds. */
function heldByFinalizers(objects: KubeObject[]): Link[] {
  const finalizers = [...new Set(objects.flatMap(({ metadata }) => metadata.finalizers ?? []))];
  const links = finalizers.slice(0, most.examined).flatMap((finalizer) => {
    const [first, ...rest] = objects.filter(({ metadata }) => metadata.finalizers?.includes(finalizer));
    const because = rest.length > 0 ? [{ says: `It also holds ${firstFew(rest.map(describeObject))}.` }] : [];
    return first ? { ...heldBy(first, finalizer), because } : [];
  });
  const more = finalizers.slice(most.examined);
  return more.length > 0 ? [...links, { says: `More finalizers hold other objects: ${firstFew(more)}.` }] : links;
}

function specFinalizer(finalizer: string): Link {
  const advice = `See that the controller that owns ${finalizer} runs. Only the namespace's finalize subresource can remove it.`;
  return {
    says: `The finalizer ${finalizer} in its spec holds it.`,
    cause: 'finalizer',
    culprit: finalizer,
    next: { advice },
  };
}

export async function examineNamespace(inquiry: Inquiry, namespace: Kinds['Namespace']): Promise<Link> {
  const name = describeObject(namespace);
  if (namespace.metadata.deletionTimestamp) {
    const because = await whyNamespaceStays(inquiry, namespace);
    return { says: describeTerminating(namespace, inquiry.now), because };
  }
  const because = await unwellContent(inquiry, namespace.metadata.name);
  return {
    says: `${name} is active${because.length > 0 ? ', and not all in it is well.' : ', and nothing was found wrong with its workloads, pods or claims.'}`,
    because,
  };
}

async function unwellContent(inquiry: Inquiry, name: string): Promise<Link[]> {
  const [pods, claims] = await Promise.all([inquiry.list('Pod', name), inquiry.list('PersistentVolumeClaim', name)]);
  const unbound = claims?.items.filter(
    ({ metadata, status }) => metadata.deletionTimestamp ?? status?.phase !== 'Bound',
  );
  const links = await Promise.all([
    unwellWorkloads(inquiry, name),
    unwellPods(inquiry, pods?.items ?? [], name),
    examineSample(inquiry, unbound ?? [], (claim) => examineClaim(inquiry, claim), isUnwell),
    staleFlows(inquiry, name),
  ]);
  return links.flat();
}
