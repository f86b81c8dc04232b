import { setTimeout as delay } from 'node:timers/promises';
import { lines } from '../../node/scratch.js';
import { callOnNodeOf } from './node-script.js';
import { type Controller, isDeleting, onEach, onceEach, writeStatus } from './reactions.js';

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

  'kill-at-probe-period': (victim) =>
    onceEach(
      victim,
      'Pod',
      ({ spec }) => spec?.nodeName,
      async (pod) => {
        for (const { name, livenessProbe, startupProbe } of pod.spec?.containers ?? []) {
          const seconds = (livenessProbe ?? startupProbe)?.terminationGracePeriodSeconds;
          if (seconds)
            await callOnNodeOf(victim, pod, 'kill-at-probe-period', [
              'note_period',
              pod.metadata.name,
              name,
              String(seconds),
            ]);
        }
      },
    ),

  'refresh-draining': (victim) =>
    onEach(victim, 'Pod', async (pod, gone) => {
      const { uid = '', annotations = {} } = pod.metadata;
      for (const { name, projected } of isDeleting(pod, gone) ? (pod.spec?.volumes ?? []) : []) {
        const items = projected?.sources?.flatMap(({ downwardAPI }) => downwardAPI?.items ?? []) ?? [];
        for (const { path, fieldRef } of items) {
          const text = annotations[/^metadata\.annotations\['(.+)'\]$/.exec(fieldRef?.fieldPath ?? '')?.[1] ?? ''];
          if (text !== undefined)
            await callOnNodeOf(victim, pod, 'refresh-draining', ['write_projected', uid, name, path, text]);
        }
      }
    }),

  'report-exits': (victim) =>
    onceEach(
      victim,
      'Pod',
      (pod, gone) => isDeleting(pod, gone) && (pod.spec?.containers.length ?? 0) > 1,
      async (pod) => {
        const statuses = pod.status?.containerStatuses ?? [];
        const look = async (): Promise<string[]> =>
          lines((await callOnNodeOf(victim, pod, 'report-exits', ['running_in', pod.metadata.name])) ?? '');
        let running = await look();
        while (running.length >= statuses.length)
          running = await delay(1000, undefined, { signal: victim.signal }).then(look);
        const ended = { ready: false, state: { terminated: { exitCode: 137, reason: 'ContainerStatusUnknown' } } };
        const containerStatuses = statuses.map((status) =>
          running.includes(status.name) ? status : { ...status, ...ended },
        );
        if (running.length > 0) await writeStatus(victim.kube, pod, { containerStatuses });
      },
    ),

  'unmount-nested': (victim) =>
    onceEach(victim, 'Pod', isDeleting, (pod) =>
      callOnNodeOf(victim, pod, 'unmount-nested', ['unmount_inside', pod.metadata.uid ?? '']),
    ),
};
