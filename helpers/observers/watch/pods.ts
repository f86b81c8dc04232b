/** Records anybody's pods, and how many their owners ask for. */
import type { Append } from '../../history/entries.js';
import type { SpecSummary } from '../../history/states.js';
import { type Kinds, type KubeObject, type Pod, isMirror, isReady, statusesOf } from '../../kube/objects.js';
import type { WatchHandlers } from '../../kube/watch.js';
import { summariseSpec, summariseState } from '../summaries.js';

type Owner = Kinds['Deployment' | 'StatefulSet' | 'DaemonSet'];

/** Who else is told of each pod that is recorded. */
export interface PodListener {
  see(pod: Pod, gone: boolean): void;
  forget(uid: string): void;
}

export function podHandlers(
  append: Append,
  hasSelector: boolean,
  listener?: PodListener,
): WatchHandlers<Pod> & { isFollowed: (uid: string) => boolean } {
  const appended = new Map<string, { spec: string; seen: string; images: string }>();
  const see = (pod: Pod, gone: boolean, afterGap: boolean): void => {
    const { name, namespace, uid = '', deletionTimestamp } = pod.metadata;
    const spec = specOf(pod);
    const state = { ...summariseState('Pod', pod, 0), owner: ownerOf(pod), summary: describeWithoutMessages(pod) };
    const seen = {
      name,
      namespace,
      uid,
      deleting: deletionTimestamp ? true : undefined,
      gone: gone || undefined,
      state,
    };
    const last = appended.get(uid);
    const texts = { spec: JSON.stringify(spec), seen: JSON.stringify(seen), images: imagesOf(pod) };
    if (gone) appended.delete(uid);
    else appended.set(uid, texts);
    // To a watch with a selector, a pod whose labels no longer match is deleted.
    if (gone && hasSelector && !deletionTimestamp && !afterGap) {
      append({ type: 'unfollowed', at: Date.now(), uid });
      listener?.forget(uid);
      return;
    }
    if (last && texts.images !== last.images) append({ type: 'event', at: Date.now(), uid, reason: 'ImageChanged' });
    if (texts.spec !== last?.spec) append({ type: 'spec', pod: name, uid, spec });
    if (texts.seen === last?.seen && !afterGap) return;
    append({ type: 'object', kind: 'Pod', at: Date.now(), ...seen, afterGap: afterGap || undefined });
    listener?.see(pod, gone);
  };
  return {
    isFollowed: (uid) => appended.has(uid),
    changed: (pod, afterGap) => see(pod, false, afterGap),
    deleted: (pod, afterGap) => see(pod, true, afterGap),
  };
}

export function ownerHandlers(append: Append): WatchHandlers<Owner> {
  const appended = new Map<string, number>();
  const see = ({ kind, metadata }: KubeObject, wanted: number): void => {
    const name = `${kind} ${metadata.namespace ?? ''}/${metadata.name}`;
    if (appended.get(name) !== wanted) append({ type: 'owner', at: Date.now(), name, wanted });
    appended.set(name, wanted);
  };
  return { changed: (owner) => see(owner, wantedBy(owner)), deleted: (owner) => see(owner, 0) };
}

/** The port that a witness keeps closed is an ordinary one to anybody else's pod. */
function specOf(pod: Pod): SpecSummary {
  const spec = summariseSpec(pod.spec);
  for (const { livenessProbe, startupProbe } of spec.containers)
    for (const probe of [livenessProbe, startupProbe]) delete probe?.neverPasses;
  return spec;
}

function imagesOf({ spec }: Pod): string {
  return [...(spec?.initContainers ?? []), ...(spec?.containers ?? [])].map(({ image }) => image).join();
}

function wantedBy(owner: Owner): number {
  if (owner.metadata.deletionTimestamp) return 0;
  if (owner.kind === 'DaemonSet') return (owner as Kinds['DaemonSet']).status?.desiredNumberScheduled ?? 0;
  return (owner as Kinds['Deployment']).spec?.replicas ?? 1;
}

function ownerOf(pod: Pod): string {
  const { namespace = '', name, labels, ownerReferences } = pod.metadata;
  if (isMirror(pod)) return `static pod ${namespace}/${name}`;
  const owner = ownerReferences?.find(({ controller }) => controller);
  const hash = labels?.['pod-template-hash'];
  if (owner?.kind === 'ReplicaSet' && hash !== undefined && owner.name.endsWith(`-${hash}`))
    return `Deployment ${namespace}/${owner.name.slice(0, -hash.length - 1)}`;
  // Whatever owns a pod that is meant to end runs a job.
  const kind = pod.spec?.restartPolicy === 'Always' ? (owner?.kind ?? 'Pod') : 'Job';
  return `${kind} ${namespace}/${owner?.name ?? name}`;
}

/** The kubelet's messages quote commands, with their variables filled in, and what hooks printed. The scheduler's do not. */
function describeWithoutMessages(pod: Pod): string {
  const { phase = 'Pending', conditions = [], reason } = pod.status ?? {};
  const unscheduled = conditions.find(({ type, status }) => type === 'PodScheduled' && status === 'False')?.message;
  const waiting = statusesOf(pod).flatMap(({ name, state }) =>
    state?.waiting?.reason ? `${name} is in ${state.waiting.reason}` : [],
  );
  return [phase, isReady(pod) ? 'ready' : 'not ready', reason, unscheduled, ...waiting].filter(Boolean).join(', ');
}
