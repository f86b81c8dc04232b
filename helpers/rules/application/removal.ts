/** Whether the namespace of an application goes, and leaves nothing. */
import { group } from 'd3-array';
import type { History } from '../../history/history.js';
import { PodHistory } from '../../model/pod.js';
import { type WorkloadHistory, isObjectOf } from '../../model/workload.js';
import { premise } from '../../support/premise.js';
import { filesGone } from '../nodes.js';
import { deleteOf, namespaceGoes, volumeReclaimed } from '../objects.js';
import { type Ruling, allOf, held, heldBut } from '../ruling.js';
import { type Waited, happened } from '../waits.js';
import { type Advice, advised } from './advice.js';

function namespaceOf(history: History): string {
  return history.all('application')[0]?.namespace ?? '';
}

/** It is given the longest period among its pods, and the budget. */
export function applicationGoes(history: History): Waited {
  const graceSeconds = Math.max(0, ...history.all('spec').map(({ spec }) => spec.graceSeconds));
  return namespaceGoes(history, namespaceOf(history), { graceSeconds });
}

/** For each node, until it has no mount or directory of the pods that went with the namespace. */
export function filesOfWorkloadGo(workload: WorkloadHistory, from: number): Waited[] {
  const { history } = workload;
  const pods = workload.podsAt(deleteOf(history, 'Namespace', namespaceOf(history)).earliest);
  return [...group(pods, ({ state }) => state.node)].flatMap(([node, onNode]) =>
    node
      ? filesGone(
          onNode.map(({ name, uid }) => new PodHistory(history, name, { uid })),
          from,
          node,
        )
      : [],
  );
}

export function leavesNothing(workload: WorkloadHistory): Ruling {
  const { history, states } = workload;
  const wait = applicationGoes(history);
  if (wait.at === undefined) return stuck(workload, happened(wait));
  const claims = new Set(states.flatMap(({ name }) => workload.specOf(name)?.claims ?? []));
  const volumes = [...claims].map((claim) => {
    premise(history.snapshots('volume', claim)[0], `The volume of ${claim} was never seen.`);
    return advised(workload, happened(volumeReclaimed(history, claim)), [
      { cause: 'its provisioner cannot delete the volume.', change: "see that provisioner's log." },
    ]);
  });
  const files = history.begin.nodeAccess
    ? filesOfWorkloadGo(workload, wait.at).map((each) =>
        advised(workload, happened(each), [
          { cause: 'a mount that it made inside a volume is still there.', change: 'unmount it on TERM.' },
        ]),
      )
    : [heldBut('Its mounts and directories on the nodes, which needs node access.')];
  return allOf([happened(wait), ...volumes, ...files]);
}

/** A stuck object fails only the workload that owns it. One that no workload owns fails every workload. */
function stuck(workload: WorkloadHistory, ruling: Ruling): Ruling {
  const { history, outline } = workload;
  const workloads = history.all('application')[0]?.workloads ?? [];
  const pods = new Map(history.seen('Pod').map((seen) => [seen.uid, seen]));
  const left = [
    ...[...pods.values()]
      .filter(({ gone, name }) => !gone && !name.startsWith(history.begin.prefix))
      .map(({ name, state }) => ({ title: `Pod ${name}`, owner: state.owner, finalizers: state.finalizers ?? [] })),
    ...(history.snapshots('held').at(-1)?.shows ?? []).map(({ kind, name, finalizers }) => ({
      title: `${kind} ${name}`,
      owner: workloads.find((each) => isObjectOf(each, { kind, name }))?.id,
      finalizers,
    })),
  ];
  const own = left.filter(({ owner = outline.id }) => owner === outline.id);
  if (ruling.answer === 'broken' && left.length > 0 && own.length === 0)
    return allOf([held('Its own pods went.'), heldBut(`The namespace itself, which ${left[0]?.title ?? ''} keeps.`)]);
  const holder = own.find(({ finalizers }) => finalizers.length > 0);
  const advice: Advice | undefined = holder && {
    cause: `nothing removes the finalizer ${holder.finalizers.join(', ')} of ${holder.title}. A controller in the same namespace goes with it.`,
    change: 'drop the finalizer, or run its controller in another namespace.',
    field: 'finalizers',
  };
  return advised(workload, ruling, advice ? [advice] : []);
}
