/** General rules about what a pod gives back once it has gone. */
import type { History } from '../../history/history.js';
import type { PodHistory } from '../../history/pod-history.js';
import type { Waited } from '../../history/record.js';
import { cniCalls, tornDown } from '../network.js';
import { filesGone } from '../nodes.js';
import { namespaceGoes } from '../objects.js';
import { type Ruling, showing } from '../ruling.js';
import { calledAfterExit, callsInOrder, csiCalls, volumeUndone } from '../volumes.js';
import { firstLook, happened } from '../waits.js';
import { type Run, ofEachPod } from './pod-rule.js';

/** Each of its sandboxes gets a DEL that frees its address. */
export const networkReleased = ofEachPod('Networks were not released', (pod) => {
  const wait = networkOwed(pod);
  if (!wait) return [];
  const staged = cniCalls(pod.history, pod.name).filter(({ origin }) => origin === 'staged');
  const commands = [...new Set(staged.map(({ command }) => command.toLowerCase()))];
  return [showing(commands.length > 0 ? `after-failed-${commands.join('-and-')}` : 'no-del', happened(wait))];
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
