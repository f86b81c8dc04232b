import { type KubeObject, type Pod, type Wire, apiVersionOf, describeObject } from '../../kube/objects.js';
import { isFinished } from '../../kube/workloads.js';
import { selects } from '../../support/selector.js';
import { eventTime, quoted, warningsOf } from '../events.js';
import { type Link, examineSample, isUnwell } from '../explanation.js';
import { finalizerLinks, orUnknown } from '../finalizers.js';
import type { Inquiry } from '../inquiry.js';
import { conditionOf } from '../objects.js';
import { describeTerminating, describing } from '../wording.js';
import { refusedCreation } from './refused-creation.js';
import { unwellPods } from './unwell-pods.js';
import type {
  V1DaemonSetStatus,
  V1DeploymentSpec,
  V1JobSpec,
  V1JobStatus,
  V1StatefulSetStatus,
} from '@kubernetes/client-node';

/** The fields of the four kinds that are read here. */
export type Workload = KubeObject & {
  spec?: Partial<
    Pick<V1DeploymentSpec, 'replicas' | 'selector' | 'paused'> &
      Pick<V1JobSpec, 'suspend' | 'parallelism' | 'completions'>
  >;
  status?: Partial<
    Wire<V1JobStatus> &
      Pick<V1StatefulSetStatus, 'readyReplicas'> &
      Pick<V1DaemonSetStatus, 'desiredNumberScheduled' | 'numberReady'>
  >;
};

export const workloadKinds = ['Deployment', 'StatefulSet', 'DaemonSet', 'Job'] as const;

export function isWorkload(object: KubeObject): boolean {
  return workloadKinds.some((kind) => object.apiVersion === apiVersionOf(kind) && object.kind === kind);
}

export async function examineWorkload(inquiry: Inquiry, workload: Workload): Promise<Link> {
  const says = headline(workload, inquiry.now);
  const pods = await podsOf(inquiry, workload);
  const { deletionTimestamp, namespace } = workload.metadata;
  if (!deletionTimestamp && conditionOf(workload, 'Complete')) return { says };
  // A pod that failed is history once another has taken its place.
  const isBetweenPods = workload.kind === 'Job' && !workload.spec?.suspend && pods.every(isFinished);
  const current = pods.filter((pod) => pod.metadata.deletionTimestamp ?? (isBetweenPods || !isFinished(pod)));
  const [own, unwell] = await Promise.all([ownLinks(inquiry, workload, pods), unwellPods(inquiry, current, namespace)]);
  if (deletionTimestamp) {
    const finalizers = finalizerLinks(workload, unwell.length > 0 ? 'foregroundDeletion' : undefined);
    return { says, because: orUnknown([...unwell, ...finalizers], workload) };
  }
  const because = [...own, ...unwell];
  const isShort = workload.kind !== 'Job' && readyCount(workload) < desiredPods(workload);
  return { says, because: isShort ? orUnknown(because, workload) : because };
}

/** Only what is wrong with a workload itself: the caller examines the pods. */
export async function unwellWorkloads(inquiry: Inquiry, namespace: string): Promise<Link[]> {
  const listings = await Promise.all(
    workloadKinds.map((kind) => inquiry.listAny<Workload>({ apiVersion: apiVersionOf(kind), kind, namespace })),
  );
  const examine = (workload: Workload): Promise<Link> => examineWithoutPods(inquiry, workload);
  const links = listings.map((listing) =>
    examineSample(inquiry, listing?.items.filter(isSuspect) ?? [], examine, isUnwell),
  );
  return (await Promise.all(links)).flat();
}

export async function examineWithoutPods(inquiry: Inquiry, workload: Workload): Promise<Link> {
  return {
    says: headline(workload, inquiry.now),
    because: workload.metadata.deletionTimestamp
      ? finalizerLinks(workload, 'foregroundDeletion')
      : await ownLinks(inquiry, workload, await podsOf(inquiry, workload)),
  };
}

export function isSuspect(workload: Workload): boolean {
  if (workload.metadata.deletionTimestamp) return true;
  if (workload.kind === 'Job') return !conditionOf(workload, 'Complete');
  return (
    readyCount(workload) < desiredPods(workload) ||
    Boolean(conditionOf(workload, 'ReplicaFailure') ?? conditionOf(workload, 'Progressing', 'False'))
  );
}

export async function podsOf(inquiry: Inquiry, { kind, metadata, spec }: Workload): Promise<Pod[]> {
  const isOwn = (pod: Pod): boolean => {
    const owner = pod.metadata.ownerReferences?.find(({ controller }) => controller);
    if (kind !== 'Deployment') return owner?.uid === metadata.uid;
    return (
      owner?.kind === 'ReplicaSet' &&
      owner.name.replace(/-[^-]+$/, '') === metadata.name &&
      selects(spec?.selector, pod.metadata.labels)
    );
  };
  return (await inquiry.list('Pod', metadata.namespace))?.items.filter(isOwn) ?? [];
}

async function ownLinks(inquiry: Inquiry, workload: Workload, pods: Pod[]): Promise<Link[]> {
  const gaveUp = conditionOf(workload, 'Failed');
  if (gaveUp) {
    const next = describing('It makes no more pods. Mend the cause, then make the Job again:', workload);
    return [{ says: `It gave up: ${gaveUp.message ?? gaveUp.reason ?? ''}`, cause: 'failed', next }];
  }
  const missing = desiredPods(workload) - pods.filter((pod) => !isFinished(pod)).length;
  const refusal =
    conditionOf(workload, 'ReplicaFailure')?.message ??
    (missing > 0 ? await refusalSince(inquiry, workload, pods) : undefined);
  if (refusal) return refusedCreation(inquiry, refusal, workload.metadata.namespace ?? '', Math.max(missing, 1));
  const stalled = conditionOf(workload, 'Progressing', 'False');
  if (!stalled) return [];
  const next = describing('Mend its new pods, or roll it back. Its events are in:', workload);
  return [{ says: `Its rollout has stalled: ${stalled.message ?? stalled.reason ?? ''}`, cause: 'rollout', next }];
}

/** A refusal that came before the newest pod was made has been overcome. */
async function refusalSince(inquiry: Inquiry, workload: Workload, pods: Pod[]): Promise<string | undefined> {
  const newest = Math.max(0, ...pods.map(({ metadata }) => Date.parse(metadata.creationTimestamp ?? '')));
  const event = (await warningsOf(inquiry, workload)).find(({ reason }) => reason === 'FailedCreate');
  return event && eventTime(event) >= newest ? quoted(event, inquiry.now) : undefined;
}

/** How many pods should exist now. */
export function desiredPods({ kind, spec = {}, status = {} }: Workload): number {
  if (kind === 'DaemonSet') return status.desiredNumberScheduled ?? 0;
  if (kind !== 'Job') return spec.replicas ?? 1;
  const { suspend, parallelism = 1, completions } = spec;
  const { succeeded = 0 } = status;
  if (suspend) return 0;
  // A work queue has no completions, and makes no more pods once one has succeeded.
  if (completions === undefined) return succeeded > 0 ? 0 : parallelism;
  return Math.min(parallelism, completions - succeeded);
}

function readyCount({ status }: Workload): number {
  return status?.readyReplicas ?? status?.numberReady ?? 0;
}

function headline(workload: Workload, now: number): string {
  const name = describeObject(workload);
  if (workload.metadata.deletionTimestamp) return describeTerminating(workload, now);
  if (workload.kind !== 'Job')
    return `${name} has ${readyCount(workload)} of ${desiredPods(workload)} pods ready${workload.spec?.paused ? ', and its rollout is paused' : ''}.`;
  if (conditionOf(workload, 'Complete')) return `${name} has completed.`;
  if (conditionOf(workload, 'Failed')) return `${name} has failed.`;
  return `${name} ${workload.spec?.suspend ? 'is suspended' : 'has not finished'}.`;
}
