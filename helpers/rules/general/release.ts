/** General rules about what a pod gives back once it has gone. */
import { group } from 'd3-array';
import type { History } from '../../history/history.js';
import type { CniCall } from '../../history/states.js';
import type { PodHistory } from '../../model/pod.js';
import { endedByForce } from '../interruptions.js';
import { cniCalls, tornDown } from '../network.js';
import { filesGone } from '../nodes.js';
import { namespaceGoes } from '../objects.js';
import { type Ruling, showing } from '../ruling.js';
import { calledAfterExit, callsInOrder, csiCalls, volumeUndone } from '../volumes.js';
import { type Waited, firstLook, happened } from '../waits.js';
import { type Run, ofEachPod } from './pod-rule.js';

/** Each of its sandboxes gets a DEL that frees its address. */
export const networkReleased = ofEachPod('Networks were not released', (pod) => {
  const wait = networkOwed(pod);
  if (!wait) return [];
  return [showing(wayOfLeak(pod), happened(wait))];
});

/** Its volumes are unmounted, in order and only once its processes have ended, and its directory goes. */
export const volumesReleased = ofEachPod('Volumes were not released as promised', (pod, runs) => {
  const { history } = pod;
  if (!pod.gone || pod.version !== undefined) return [];
  const looks = history.snapshots('files', pod.node);
  const files = looks.length > 0 ? [showing('files-left', happened(filesGone([pod], firstLook(history, looks))))] : [];
  return [...files, ...csiVolumesOf(pod).flatMap((volume) => csiReleased(pod, volume, runs))];
});

/** A namespace that was deleted with the pod in it goes. */
export const namespacesGo = ofEachPod('Deleted namespaces did not go', (pod) => {
  const wait = pod.gone && namespaceOwed(pod);
  return wait ? [showing('stays', happened(wait))] : [];
});

/** Nothing unless the pod was asked to stop and had a sandbox. The versions of a static pod are judged as one, the last. */
export function networkOwed(pod: PodHistory): Waited | undefined {
  const { history, name, version } = pod;
  const lastVersion = history.done('write-manifest').findLast((each) => each.pod === name)?.version;
  const added = cniCalls(history, name).some(({ command }) => command === 'ADD');
  return pod.stopAsked && added && version === lastVersion ? tornDown(pod) : undefined;
}

export function namespaceOwed({ history, name }: PodHistory): Waited | undefined {
  const namespace = history.done('create').find((made) => made.name === name)?.namespace ?? '';
  return isDeleted(history, namespace) ? namespaceGoes(history, namespace) : undefined;
}

/** Those about which podlife's driver was called. */
export function csiVolumesOf({ history, spec }: PodHistory): string[] {
  return (spec.claims ?? []).filter((claim) => csiCalls(history, claim).length > 0);
}

function isDeleted(history: History, namespace: string): boolean {
  return history.done('delete').some(({ kind, name }) => kind === 'Namespace' && name === namespace);
}

function csiReleased(pod: PodHistory, volume: string, runs: Run[]): Ruling[] {
  const { history } = pod;
  const early = runs.map((run) => calledAfterExit(pod, run, volume, 'unpublish'));
  return [
    showing('still-mounted', happened(volumeUndone(history, volume))),
    showing('calls-out-of-order', callsInOrder(history, volume)),
    ...early.map((ruling) => showing('unpublished-while-running', ruling)),
  ];
}

/** By what befell the first sandbox that still has its address. */
export function wayOfLeak({ history, name, heard }: PodHistory): string {
  const bySandbox = group(cniCalls(history, name), ({ sandbox }) => sandbox);
  const isUndone = (calls: CniCall[]): boolean =>
    calls.some(({ command, ok, lease }) => command === 'DEL' && ok && lease !== 'held');
  const calls = [...bySandbox.values()].find((each) => !isUndone(each)) ?? [];
  const [addedAt = 0, next = Infinity] = [
    calls[0]?.at,
    [...bySandbox.values()].find(([first]) => (first?.at ?? 0) > (calls[0]?.at ?? 0))?.[0]?.at,
  ];
  if (calls.some(({ command, ok }) => command === 'DEL' && ok)) return 'address-kept';
  const failed = [
    ...new Set(calls.flatMap(({ origin, command }) => (origin === 'staged' ? command.toLowerCase() : []))),
  ];
  if (failed.length > 0) return `after-failed-${failed.join('-and-')}`;
  const wasUsed = heard.some(({ start }) => addedAt < start && start < next);
  return !wasUsed && endedByForce(history, { node: history.begin.node ?? '', pod: name, lastSeen: addedAt })
    ? 'add-cut-short'
    : 'no-del';
}
