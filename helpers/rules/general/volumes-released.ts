import type { PodHistory } from '../../model/pod.js';
import type { Time } from '../../support/duration.js';
import { type PodRuling, eachPod, generalRule, inWay } from '../general-rule.js';
import { filesGone } from '../nodes.js';
import { calledAfterExit, callsInOrder, csiCalls, usersOf, volumeUndone } from '../volumes.js';
import { firstLook, happened } from '../waits.js';

export default generalRule({
  name: 'volumes-released',
  guarantee:
    "A deleted pod's volumes are unpublished and unstaged, in that order and after its processes, and its files go.",
  source: 'https://github.com/container-storage-interface/spec/blob/master/spec.md#volume-lifecycle',
  consequence: 'A process loses its volume as it writes, or a disk stays attached to a node that has no use for it.',
  needs: ['lives', 'node access'],
  heading: 'Volumes were not released as promised',
  judge: eachPod((pod) => {
    if (!pod.gone || pod.version !== undefined || pod.isStaged) return [];
    return [...filesLeft(pod, pod.gone), ...csiVolumesOf(pod).flatMap((volume) => csiReleased(pod, volume))];
  }),
});

function filesLeft(pod: PodHistory, gone: Time): PodRuling[] {
  const looks = pod.history.snapshots('files', pod.node).filter(({ began }) => began >= gone.at);
  return looks.length > 0 ? [inWay('files-left', happened(filesGone([pod], firstLook(pod.history, looks))))] : [];
}

/** The pod's claims for which podlife's CSI driver was called. */
export function csiVolumesOf({ history, spec }: PodHistory): string[] {
  return (spec.claims ?? []).filter((claim) => csiCalls(history, claim).length > 0);
}

function csiReleased(pod: PodHistory, volume: string): PodRuling[] {
  const { history, heard } = pod;
  return [
    ...(usersOf(history, volume).every(({ stopAsked }) => stopAsked)
      ? [inWay('still-mounted', happened(volumeUndone(history, volume)))]
      : []),
    inWay('calls-out-of-order', callsInOrder(history, volume)),
    ...heard.map((life) => inWay('unpublished-while-running', calledAfterExit(pod, life, volume, 'unpublish'), life)),
  ];
}
