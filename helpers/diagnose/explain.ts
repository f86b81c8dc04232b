import { type KubeObject, describeObject } from '../kube/objects.js';
import { messageOf } from '../support/exit.js';
import { withoutRefusedSteps } from './admission/guard.js';
import { surveyCluster } from './cluster/cluster.js';
import { surveyDrain } from './drain/drain.js';
import { type Explanation, type Link, isUnwell } from './explanation.js';
import { examineAnything } from './finalizers.js';
import { Inquiry, type ReadableKind, type Sources, collectionPath } from './inquiry.js';
import { examineNamespace } from './namespace/namespace.js';
import { examineNode } from './node/node.js';
import { examinePod } from './pod/pod.js';
import { examineWorkload, isWorkload } from './pod/workload.js';
import { examineClaim, examineVolume } from './storage/storage.js';
import type { Question } from './target.js';
import { firstFew } from './wording.js';

export type { Explanation, Sources };
export { causesOf } from './explanation.js';
export { formatExplanation, toJson } from './format.js';

/** These are read without asking how the API serves them. */
const coreKinds = ['Event', 'Namespace', 'Node', 'PersistentVolume', 'PersistentVolumeClaim', 'Pod', 'Service'];

/**
 * Follows the chain from an object to what keeps it stuck or unhealthy. It only reads, ends within `limitMs` and never
 * throws: what it could not look at is part of the answer.
 */
export async function explain(sources: Sources, object: KubeObject, { limitMs = 6000 } = {}): Promise<Explanation> {
  const inquiry = new Inquiry(sources, limitMs);
  const name = describeObject(object);
  let found = false;
  let finding: Link;
  try {
    const current = await read(inquiry, object);
    found = Boolean(current);
    finding = current
      ? await withoutRefusedSteps(inquiry, await examine(inquiry, current))
      : { says: `${name} ${current === null ? 'does not exist' : 'could not be read'}.` };
  } catch (error) {
    finding = { says: `${name} could not be explained: ${messageOf(error)}`, cause: 'unknown' };
  }
  return {
    object: { kind: object.kind, name: object.metadata.name, namespace: object.metadata.namespace },
    found,
    healthy: found && !isUnwell(finding),
    finding,
    unseen: describeGaps(inquiry),
    context: sources.kube.config.getCurrentContext(),
  };
}

/** Like `explain`, for anything that `why` can be asked. */
export async function answer(sources: Sources, question: Question, { limitMs = 6000 } = {}): Promise<Explanation> {
  if (question.about === 'object') return explain(sources, question.object, { limitMs });
  const inquiry = new Inquiry(sources, limitMs);
  const context = sources.kube.config.getCurrentContext();
  const isDrain = question.about === 'drain';
  let found = false;
  let finding: Link;
  try {
    finding = isDrain ? await surveyDrain(inquiry, question.node) : await surveyCluster(inquiry);
    const exists = !isDrain || Boolean(await inquiry.get('Node', question.node));
    // Finding nothing is an answer only if everything was read.
    found = exists && (isUnwell(finding) || !inquiry.hasMissedRead);
  } catch (error) {
    finding = { says: `The ${question.about} could not be explained: ${messageOf(error)}`, cause: 'unknown' };
  }
  return {
    object: isDrain ? { kind: 'Drain', name: question.node } : { kind: 'Cluster', name: context },
    found,
    healthy: found && !isUnwell(finding),
    finding,
    // Enough to name every kind that a user with no rights is refused.
    unseen: describeGaps(inquiry, 16),
    context,
  };
}

function describeGaps(inquiry: Inquiry, shown?: number): string[] {
  return inquiry.unseen.map(({ what, why }) => `${firstFew(what, shown)}: ${why.replace(/\.$/, '')}.`);
}

async function read(inquiry: Inquiry, object: KubeObject): Promise<KubeObject | null | undefined> {
  const { apiVersion, kind, metadata } = object;
  if (apiVersion === 'v1' && coreKinds.includes(kind))
    return inquiry.get(kind as ReadableKind, metadata.name, metadata.namespace);
  if (apiVersion === 'v1' && kind === 'Secret') {
    inquiry.couldNotSee(describeObject(object), 'podlife does not read Secrets');
    return undefined;
  }
  const resource = await inquiry.resourceOf(object);
  if (!resource) return resource;
  const collection = collectionPath(apiVersion, resource.name, resource.namespaced ? metadata.namespace : undefined);
  return inquiry.read(describeObject(object), `${collection}/${encodeURIComponent(metadata.name)}`);
}

async function examine(inquiry: Inquiry, object: KubeObject): Promise<Link> {
  if (isWorkload(object)) return examineWorkload(inquiry, object);
  switch (object.apiVersion === 'v1' && object.kind) {
    case 'Namespace':
      return examineNamespace(inquiry, object);
    case 'Node':
      return examineNode(inquiry, object);
    case 'Pod':
      return examinePod(inquiry, object);
    case 'PersistentVolumeClaim':
      return examineClaim(inquiry, object);
    case 'PersistentVolume':
      return examineVolume(inquiry, object);
    default:
      return examineAnything(object, inquiry.now);
  }
}
