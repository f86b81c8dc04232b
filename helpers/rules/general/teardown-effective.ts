import type { History } from '../../history/history.js';
import type { PodHistory } from '../../model/pod.js';
import { skipUnless } from '../../support/premise.js';
import { hiddenByDelegation } from '../delegation.js';
import {
  type PodRuling,
  eachPod,
  generalRule,
  inWay,
  judgedWait,
  doubtIfLongUnseen,
  doubtsFromTornLogs,
} from '../general-rule.js';
import { leakedSandbox, tornDown } from '../network.js';
import type { Waited } from '../waits.js';

export default generalRule({
  name: 'teardown-effective',
  huntName: 'network-released',
  guarantee: 'Wherever CNI calls are recorded, each ADD of a pod that has ended is undone.',
  source: 'https://github.com/containernetworking/cni/blob/main/SPEC.md#lifecycle--ordering',
  consequence: 'The node runs out of addresses.',
  needs: ['node access'],
  isAlwaysExercised: true,
  heading: 'Networks were not torn down',
  judge(models, needs) {
    const recorded = models.filter(({ history }) => recordsCni(history));
    return [...eachPod(isTornDown, { wasSeen: true })(recorded, needs), ...recorded.flatMap(doubtsFromTornLogs)];
  },
  caveats(histories) {
    const recorded = histories.filter(recordsCni);
    skipUnless(recorded.length > 0, 'Needs the CNI calls to be recorded: node access, and --allow-disruption files.');
    return hiddenByDelegation(...recorded);
  },
});

function recordsCni(history: History): boolean {
  return history.done('record-cni').length > 0;
}

function isTornDown(pod: PodHistory): PodRuling[] {
  if (pod.isStaged || !pod.cniCalls.some(({ command }) => command === 'ADD')) return [];
  const wait = teardownWait(pod);
  if (!wait) return pod.version === undefined ? doubtIfLongUnseen(pod) : [];
  return [inWay(howLeaked(pod), judgedWait(pod.history, wait))];
}

function howLeaked(pod: PodHistory): string {
  const calls = leakedSandbox(pod);
  // A DEL goes through the plugins backwards, and the first of them holds the address.
  if (calls.some(({ command, ok, plugin }) => command === 'DEL' && ok && plugin === calls[0]?.plugin))
    return 'address-kept';
  const failed = new Set(calls.flatMap(({ origin, command }) => (origin === 'staged' ? command.toLowerCase() : [])));
  return failed.size > 0 ? `after-failed-${[...failed].join('-and-')}` : 'no-del';
}

/** Nothing unless the pod has ended and had a sandbox. The versions of a static pod are judged as one, the last. */
export function teardownWait(pod: PodHistory): Waited | undefined {
  const { history, name, version, cniCalls } = pod;
  const lastVersion = history.done('write-manifest').findLast((each) => each.pod === name)?.version;
  const hasEnded = pod.stopAsked ?? pod.ended;
  return hasEnded && version === lastVersion && cniCalls.some(({ command }) => command === 'ADD')
    ? tornDown(pod)
    : undefined;
}
