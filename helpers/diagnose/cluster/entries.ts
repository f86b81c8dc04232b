// Gathers the objects that are stuck behind one cause into one entry.
import { groups } from 'd3-array';
import { type KubeObject, type Pod, describeObject } from '../../kube/objects.js';
import { withoutRefusedSteps } from '../admission/guard.js';
import { type Entry, type Link, firstOfEach, isSecondary, most } from '../explanation.js';
import type { Inquiry } from '../inquiry.js';
import { controllerOf } from '../objects.js';
import { examinePod } from '../pod/pod.js';
import { counted, firstFew, nameOf } from '../wording.js';

export interface Examined {
  object: KubeObject;
  link: Link;
}

interface SharedCause {
  key: string;
  /** The first object that has it, with only the chain to this cause. */
  example: Examined;
  root: Link;
  others: KubeObject[];
}

/** The cause that holds up the most comes first. */
export async function entriesOf(inquiry: Inquiry, examined: Examined[]): Promise<Entry[]> {
  const shared = new Map<string, SharedCause>();
  for (const { object, link } of examined) {
    for (const root of firstOfEach(rootCauses(link), (each) => keyOf(each, object))) {
      const key = keyOf(root, object);
      const known = shared.get(key);
      if (!known) shared.set(key, { key, root, example: { object, link: chainTo([root], link) ?? link }, others: [] });
      else if (known.example.object !== object) known.others.push(object);
    }
  }
  const ranked = [...shared.values()].sort((a, b) => b.others.length - a.others.length);
  const onNodes = ranked.filter(isWorthExaminingOnNode);
  if (onNodes.length > most.examined)
    inquiry.couldNotSee(`the nodes of ${onNodes.length - most.examined} more entries`, 'there are too many');
  const looked = onNodes.slice(0, most.examined);
  return Promise.all(
    ranked.map(async (cause) =>
      entryOf(cause, looked.includes(cause) ? await examineOnNode(inquiry, cause, shared) : undefined),
    ),
  );
}

/** The links that something can be done about, without those that only follow from them. */
function rootCauses(link: Link): Link[] {
  // A pod that is inside its grace period is not stuck, and nor is what waits for it.
  if (link.cause === 'grace-period' || link.cause === 'prestop-hook') return [];
  // A finalizer stays for as long as admission refuses its removal.
  if (link.cause && link.cause !== 'finalizer' && !isSecondary(link)) return [link];
  const below = (link.because ?? []).flatMap(rootCauses);
  const pressing = below.filter((each) => !isSecondary(each));
  if (pressing.length > 0) return pressing;
  if (below.length > 0) return below;
  // One with no step waits for another cause, as a pod's finalizer does for the pod to stop.
  return link.cause && link.next ? [link] : [];
}

/** Where no culprit is named, the pods of one workload are taken to share the cause. */
function keyOf({ cause = 'unknown', culprit }: Link, object: KubeObject): string {
  const owner = object.kind === 'Pod' ? controllerOf(object) : undefined;
  return `${cause} ${culprit ?? describeObject(owner ?? object)}`;
}

function chainTo(roots: Link[], link: Link): Link | undefined {
  if (roots.includes(link)) return link;
  const because = (link.because ?? []).flatMap((each) => chainTo(roots, each) ?? []);
  return because.length > 0 ? { ...link, because } : undefined;
}

/** A node can tell more of a pod that has run on it. */
function isWorthExaminingOnNode({ example, root }: SharedCause): boolean {
  if (example.object.kind !== 'Pod' || root.cause === 'node-down' || root.cause === 'finalizer') return false;
  const { metadata, spec, status }: Pod = example.object;
  return Boolean(spec?.nodeName && (metadata.deletionTimestamp ?? status?.phase === 'Running'));
}

/** Nothing unless the node shows a cause that the API does not. */
async function examineOnNode(
  inquiry: Inquiry,
  { key, example: { object } }: SharedCause,
  shared: Map<string, SharedCause>,
): Promise<Link | undefined> {
  const link = await withoutRefusedSteps(inquiry, await examinePod(inquiry, object));
  const roots = rootCauses(link);
  const novel = roots.filter((root) => !shared.has(keyOf(root, object)));
  if (novel.length === 0) return undefined;
  return chainTo([...novel, ...roots.filter((root) => keyOf(root, object) === key)], link);
}

function entryOf({ example, others }: SharedCause, fromNode: Link | undefined): Entry {
  const link = fromNode ?? example.link;
  const distinct = [...new Set(others)];
  const lead = fromNode ? 'As far as the API shows, the same holds up' : 'The same cause holds up';
  const alike = distinct.length > 0 ? [{ says: `${lead} ${countByKind(distinct)}.` }] : [];
  return { ...link, because: [...(link.because ?? []), ...alike], objects: [example.object, ...distinct] };
}

function countByKind(objects: KubeObject[]): string {
  return groups(objects, ({ kind }) => kind)
    .map(([kind, alike]) => `${counted(alike.length, kind)} (${firstFew(alike.map(nameOf))})`)
    .join(' and ');
}
