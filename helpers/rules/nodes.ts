/** Waits and rules about nodes: their reboots, and what pods hold on them. */
import { sum } from 'd3-array';
import type { Seen } from '../history/entries.js';
import type { History } from '../history/history.js';
import type { Answer } from '../history/operations.js';
import type { PodFile, Snapshots } from '../history/states.js';
import { type Life, marksOf, timeOf } from '../model/life.js';
import { PodHistory } from '../model/pod.js';
import type { Time } from '../support/duration.js';
import { premise } from '../support/premise.js';
import { podStarts } from './pods.js';
import { type Ruling, allOf, brokenAt, held, listed, notExercised } from './ruling.js';
import { type Waited, firstLook, happened, seenInApi, seenInSnapshots, waited } from './waits.js';
import { type Booted, shortfall, workloadsRecover } from './workloads.js';

export type Rebooted = Answer<'reboot'> & { node: string };

const ephemeral = /\/kubernetes\.io~(projected|secret|configmap|empty-dir|downward-api)\//;

/** The reboots, in order. A node must say so itself that it rebooted: the API hides it. */
export function reboots(history: History): [Rebooted, ...Rebooted[]] {
  const [first, ...rest] = history.done('reboot').map(({ node, answer }) => ({ node, ...answer }));
  premise(first, 'No node was rebooted.');
  for (const { node, bootIds } of [first, ...rest])
    premise(bootIds.before !== bootIds.after, `${node} did not reboot.`);
  return [first, ...rest];
}

/** Whether the node is a container, whose kernel, and so whose page cache, outlived the reboot. */
export function keptKernel({ bootIds: { before, after } }: Rebooted): boolean {
  return before.split('/')[0] === after.split('/')[0];
}

/** Right after a reboot the API still holds the old Ready. Only a report from the new kubelet counts. */
export function nodeReady(history: History, { node, upAt, offAt = upAt }: Booted & { offAt?: number }): Waited {
  const question = { what: `${node} to be Ready again`, measure: 'boot to Ready', lane: `node/${node}`, from: upAt };
  return seenInSnapshots(
    history,
    { ...question, limitMs: history.budgetMs('boot') },
    ['node-status', node],
    (status) => {
      if ('error' in status) return status.error;
      if (status.leaseRenewedAt < offAt) return 'its kubelet has not renewed its lease';
      return status.ready ? undefined : 'it is not Ready';
    },
  );
}

/** Until the pods with these UIDs have gone. Each is given its period, and their replacements time to start. */
export function podsLeave(history: History, node: string, uids: string[], from: number): Waited {
  const states = history.seen('Pod').filter(({ uid }) => uids.includes(uid));
  const left = new Map(states.map(({ uid, name }) => [uid, new PodHistory(history, name, { uid })]));
  const limitMs =
    sum(left.values(), ({ periodMs }) => periodMs) + history.budgetMs('start') + history.budgetMs('removal');
  const question = { what: `${node} to be drained`, measure: 'drain', lane: `node/${node}`, from, limitMs };
  if (left.size === 0) return waited(history, question, { earliest: from, at: from });
  const problemAfter = ({ uid, gone }: Seen<'Pod'>): string | undefined => {
    if (gone) left.delete(uid);
    return left.size === 0 ? undefined : `${[...left.values()].map(({ lane }) => lane).join(', ')} still there`;
  };
  return seenInApi(history, question, states, problemAfter, { lasts: true });
}

/** Until those of other people's workloads on the node that were ready before its reboot are so again. */
export function residentsReturn(history: History, reboot: Booted): Waited {
  const { node, askedAt, upAt } = reboot;
  const before = history.snapshots('residents', node).findLast(({ at }) => at <= askedAt)?.shows ?? {};
  const since = history.snapshots('residents', node).filter(({ began }) => began > upAt);
  const question = {
    what: `the workloads of ${node} to come back`,
    measure: 'boot to workloads',
    lane: `node/${node}`,
    from: firstLook(history, since, upAt),
    limitMs: history.budgetMs('recovery'),
  };
  return seenInSnapshots(history, question, ['residents', node], (now) => {
    const judged = Object.entries(now).filter(([name]) => before[name]?.every(({ ready }) => ready) ?? true);
    const behind = judged.flatMap(([name, members]) => shortfall(name, members, members.length, [reboot]) ?? []);
    return behind.length === 0 ? undefined : listed(behind);
  });
}

/** For each pod that `worksAgain` made, the wait for it to start: that takes a kubelet, a runtime, volumes and a network. */
export function canariesStart(history: History): (Waited & { life?: Life; node?: string })[] {
  return history
    .done('create')
    .filter(({ kind, name }) => kind === 'Pod' && /^canary-\d+$/.test(history.short(name)))
    .map((made) => {
      const pod = new PodHistory(history, made.name);
      return { ...podStarts(pod, made, { limitMs: history.budgetMs('recovery') }), node: pod.node };
    });
}

/** Each rebooted node is Ready, and each workload that was healthy is so again. */
export function recovered(history: History, from: number, booted: Booted[] = []): Ruling {
  const { healthy, workloads, excused } = workloadsRecover(history, from, booted);
  const unjudged = excused.length > 0 ? ` Not healthy before, so not judged: ${excused.join(', ')}.` : '';
  return allOf([
    ...booted.map((reboot) => happened(nodeReady(history, reboot))),
    workloads > 0 ? happened(healthy) : notExercised('No workload was healthy beforehand.'),
    held(`${workloads} workloads recovered.${unjudged}`),
  ]);
}

/** What one life synced to a volume, a later one finds there, and can add to. `read` is the wait for that to start. */
export function dataKept(before: Life | undefined, read: Waited & { life?: Life }): Ruling {
  const written = before && marksOf(before, 'data-written')[0];
  if (before && !written && timeOf(before, 'data-refused') !== undefined)
    return notExercised(
      `${before.lane} could not write to its new volume. It does not run as root, so the volume must honour fsGroup or be writable by all.`,
    );
  if (!written) return notExercised('No pod was seen to write to the volume in the first place.');
  const started = happened(read);
  const { life: after } = read;
  if (!after || started.answer !== 'held') return started;
  const [found] = marksOf(after, 'data-found');
  if (!found) return notExercised(`What ${after.lane} found on its volume was not heard.`);
  if (!found.detail.split(' ').includes(written.detail))
    return brokenAt(
      { lane: after.lane, from: found.at },
      `Data synced to the volume was lost: ${after.lane} found ${found.detail ? 'only other data' : 'it empty'}.`,
    );
  const refusedAt = timeOf(after, 'data-refused');
  if (refusedAt !== undefined)
    return brokenAt({ lane: after.lane, from: refusedAt }, `The volume of ${after.lane} is no longer writable.`);
  return timeOf(after, 'data-written') === undefined
    ? notExercised(`Whether ${after.lane} could write to its volume was not heard.`)
    : started;
}

/** Where the kubelet had mounted this pod's persistent volumes. */
export function volumeMounts(files: PodFile[], uid: string | undefined): string[] {
  return files
    .filter((file) => file.uid === uid && file.kind === 'mount' && !ephemeral.test(file.path))
    .map(({ path }) => path);
}

/** Until these pods have no mount and no directory on the node, which is by default that of the first. */
export function filesGone(pods: PodHistory[], from: Time | number, node = pods[0]?.node ?? ''): Waited {
  const [history, uids] = [pods[0]?.history, pods.map(({ uid }) => uid)];
  premise(history && uids.every(Boolean), 'The API never showed one of the pods.');
  const question = {
    what: `${node} to remove the mounts and directories of dead pods`,
    measure: 'gone to no files',
    lane: `node/${node}`,
    from,
    limitMs: history.budgetMs('removal'),
  };
  return seenInSnapshots(history, question, ['files', node], (files) => {
    const left = files.filter(({ uid }) => uids.includes(uid));
    return left.length === 0 ? undefined : listed(left.map(({ kind, path }) => `${kind} ${path}`));
  });
}

/** Leases, mounts and pod directories that no pod in the API accounts for. */
export function straysIn({ network, files, podUids, addresses }: Snapshots['holdings']): string[] {
  return [
    ...network.things.filter((line) => line.startsWith('lease ') && !addresses.includes(line.split(' ')[1] ?? '')),
    ...files.filter(({ uid }) => !podUids.includes(uid)).map(({ kind, path }) => `${kind} ${path}`),
  ];
}

/** Until the node has no strays but those of the first look at it, from the first look since the last reboot. */
export function straysGone(history: History, node: string, before?: string[]): Waited {
  const looks = history.snapshots('holdings', node);
  const reboot = history.done('reboot').at(-1);
  const lastBoot = reboot?.at ?? -Infinity;
  const since = looks.slice(1).filter(({ began }) => began > lastBoot);
  const old = before ?? (looks[0] && looks[0].at < lastBoot ? straysIn(looks[0].shows) : undefined);
  premise(old, `${node} was not looked at before the reboot.`);
  const question = {
    what: `the leases and mounts of ${node} to match its pods`,
    measure: 'recovery to no strays',
    lane: `node/${node}`,
    from: firstLook(history, since, reboot?.answer.upAt ?? looks[0]?.at),
    limitMs: history.budgetMs('removal'),
  };
  return seenInSnapshots(history, question, ['holdings', node], (holdings) => {
    const strays = straysIn(holdings).filter((stray) => !old.includes(stray));
    return strays.length === 0 ? undefined : listed(strays);
  });
}

/** Until nothing that any scenario made is left. The run's own namespace goes last of all. */
export function nothingLeft(history: History): Waited {
  const question = {
    what: 'everything that the run made to go',
    measure: 'last clean-up',
    lane: `node/${history.begin.node ?? ''}`,
    from: firstLook(history, history.snapshots('leftovers')),
    limitMs: history.budgetMs('removal'),
  };
  return seenInSnapshots(history, question, ['leftovers', ''], ({ things }) =>
    things.length === 0 ? undefined : listed(things),
  );
}
