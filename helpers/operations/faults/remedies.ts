import { setTimeout as delay } from 'node:timers/promises';
import { callOnNodeOf } from './node-script.js';
import { type Controller, isDeleting, onEach, onceEach } from './reactions.js';

/** The remedies that need to hear from the API. Each does from outside what the kubelet leaves undone. */
export const remedies: Record<string, Controller | undefined> = {
  'kill-on-shorter-period'(victim) {
    const periods = new Map<string | undefined, number>();
    return onEach(victim, 'Pod', (pod, gone) => {
      const { name, uid, deletionGracePeriodSeconds: period } = pod.metadata;
      if (gone || !period) return undefined;
      const shortened = period < (periods.get(uid) ?? period);
      periods.set(uid, period);
      if (!shortened) return undefined;
      return callOnNodeOf(victim, pod, 'kill-on-shorter-period', ['kill_pod_in', String(period), name]);
    });
  },

  'end-idle-sleep': (victim) =>
    onceEach(
      victim,
      'Pod',
      (pod, gone) => isDeleting(pod, gone) && pod.spec?.containers.some(({ lifecycle }) => lifecycle?.preStop?.sleep),
      async (pod) => {
        // The kubelet reports nothing while it sleeps, so only the node can say.
        while ((await callOnNodeOf(victim, pod, 'end-idle-sleep', ['running_in', pod.metadata.name])) !== '')
          await delay(1000, undefined, { signal: victim.signal });
        await victim.kube.delete(pod, { gracePeriodSeconds: 0 });
      },
    ),

  'cancel-poststart': (victim) =>
    onceEach(
      victim,
      'Pod',
      (pod, gone) =>
        isDeleting(pod, gone) &&
        pod.status?.phase === 'Pending' &&
        pod.spec?.containers.some(({ lifecycle }) => lifecycle?.postStart?.exec),
      (pod) => callOnNodeOf(victim, pod, 'cancel-poststart', ['end_hooks', pod.metadata.name]),
    ),
};
