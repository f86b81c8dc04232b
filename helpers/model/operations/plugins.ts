/** Operations on a node's runtime and network plugin, and on its volumes and their driver. */
import type { OperationKind, Performed } from '../../history/operations.js';
import { type Declarations, type Shell, type ShellSteps, harmless, note, nothing } from './declaration.js';

const changesFiles = { needs: 'files', outage: 'none' } as const;

export const onPlugins = {
  // It only observes.
  'record-cni': { ...changesFiles, words: nothing, shell: nothing },
  // The calls that a fault meets are on the timeline.
  'fail-cni': { ...changesFiles, words: nothing, shell: (change, shell) => misbehave('the CNI plugin', change, shell) },
  'fail-csi': { ...changesFiles, words: nothing, shell: (change, shell) => misbehave('the CSI driver', change, shell) },
  'fail-cri': {
    needs: 'restart',
    outage: 'none',
    words: nothing,
    shell({ faults }, shell) {
      const verbs = { fail: 'fail', 'time-out': 'lose its answer', delay: 'wait' };
      const wanted = faults
        .filter(({ pod }) => shell.isWanted(pod))
        .map(
          ({ pod, call, does, seconds, nth = 1 }) =>
            `${call} for ${pod} ${verbs[does]}, for ${seconds} s from call ${nth}`,
        );
      return wanted.length > 0 ? shell.byHand(`with a CRI proxy, have ${wanted.join(', and ')}.`) : [];
    },
  },
  'repeat-del': {
    ...changesFiles,
    words: nothing,
    shell: ({ pod, netns }, shell) =>
      shell.byHand(`send the CNI plugin the DEL of ${pod} again, with a netns that is ${netns}.`),
  },
  'empty-cni-result': {
    ...changesFiles,
    words: ({ pod }, history) => note('CNI result emptied', { lane: history.short(pod) }),
    shell: ({ pod }, shell) => [
      `on_node sh -c 'truncate -s 0 /var/lib/cni/results/*-"$0"-eth0' ${shell.sandboxOf(pod)}`,
    ],
  },
  'start-csi': {
    ...changesFiles,
    words: nothing,
    shell: (_, shell) => shell.byHand('make the default storage class that of a CSI driver.'),
  },
  'make-folder': {
    ...harmless,
    words: nothing,
    shell: ({ folder }, shell) => [shell.onNode('install', '-d', '-m', '777', folder)],
  },
  // It only has the folder removed afterwards.
  'adopt-folder': { ...harmless, words: nothing, shell: nothing },
  'mount-fuse': {
    ...harmless,
    words: nothing,
    shell: ({ path, folder }, shell) => shell.byHand(`mount a FUSE file system at ${path ?? `${folder}/data`}.`),
  },
  'kill-fuse': {
    ...harmless,
    words: ({ claim }, history) => note('FUSE daemon killed', { lane: `volume/${history.short(claim)}` }),
    shell: (_, shell) => shell.byHand("kill that FUSE file system's daemon."),
  },
  'mark-volume': {
    ...harmless,
    words: nothing,
    shell: ({ claim }, shell) => shell.byHand(`write a file into the volume of ${claim}, and sync it.`),
  },
} satisfies Partial<Declarations<OperationKind>>;

type FaultChange = Performed<'fail-cni' | 'fail-csi'>;

/** Nothing where the change is only to other pods' faults. */
function misbehave(plugin: string, change: FaultChange, shell: Shell): ShellSteps {
  const earlier = shell.history.operations(change.op).findLast(({ id }) => id < change.id);
  const [now, before] = [change, earlier].map((each) =>
    faultsIn(each)
      .filter(([name]) => shell.isWanted(name))
      .map((words) => words.join(': '))
      .join(', '),
  );
  if (now === before) return [];
  return shell.byHand(now ? `make ${plugin} misbehave, for ${now}.` : `let ${plugin} work again.`);
}

function faultsIn(change: FaultChange | undefined): [name: string, ...words: string[]][] {
  if (change?.op === 'fail-cni')
    return change.faults.map(([pod, fault]) => [pod, typeof fault === 'string' ? fault : `address ${fault.address}`]);
  const { down, calls = [] } = change?.faults ?? {};
  return down ? [['every volume', 'it is down']] : calls.map(({ volume, call, does }) => [volume, `${call} ${does}`]);
}
