import { type Pod, isReady } from '../../kube/objects.js';
import { forbidWriting } from './controller-roles.js';
import { callOnNodeOf } from './node-script.js';
import { type Controller, ignoring, isDeleting, onceEach } from './reactions.js';
import type { Victim } from './victim.js';

/** The faults that end or place pods at the wrong moment, as a buggy operator does. */
export const podControllers: Record<string, Controller | undefined> = {
  'abrupt-deadline': (victim) =>
    onceEach(
      victim,
      'Pod',
      ({ spec, status }) => spec?.activeDeadlineSeconds && status?.startTime,
      (pod) => {
        const ageSeconds = (Date.now() - Date.parse(pod.status?.startTime ?? '')) / 1000;
        const leftSeconds = Math.max(0, (pod.spec?.activeDeadlineSeconds ?? 0) - ageSeconds);
        return callOnNodeOf(victim, pod, 'abrupt-deadline', ['kill_pod_in', leftSeconds.toFixed(1), pod.metadata.name]);
      },
    ),

  'eager-scheduler': (victim) =>
    onceEach(
      victim,
      'Pod',
      ({ spec, status }) => status?.nominatedNodeName && !spec?.nodeName,
      async (pod) => {
        const target = { kind: 'Node', name: pod.status?.nominatedNodeName };
        const body = { apiVersion: 'v1', kind: 'Binding', metadata: { name: pod.metadata.name }, target };
        await ignoring(
          [404, 409],
          victim.kube.request(`${await victim.kube.pathOf(pod)}/binding`, { method: 'POST', body }),
        );
      },
    ),

  'impatient-collector': (victim) =>
    onceEach(
      victim,
      'Pod',
      (pod, gone) => isDeleting(pod, gone) && pod.status?.containerStatuses?.every(({ state }) => state?.terminated),
      (pod) => force(victim, pod),
    ),

  'eager-failover': (victim) =>
    onceEach(victim, 'Pod', isDeleting, async (pod) => {
      const node = pod.spec?.nodeName && (await victim.kube.get('Node', pod.spec.nodeName));
      if (node && !isReady(node)) await force(victim, pod);
    }),

  async 'ignored-taint'({ kube }, atUndo) {
    await forbidWriting(kube, { controller: 'pod-garbage-collector', group: '', subresource: 'pods' }, atUndo);
  },
};

function force({ kube }: Victim, pod: Pod): Promise<unknown> {
  return kube.delete(pod, { gracePeriodSeconds: 0 });
}
