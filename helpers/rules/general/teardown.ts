/** General rules about what follows a delete. */
import type { History } from '../../history/history.js';
import { PodHistory } from '../../model/pod.js';
import { touching } from '../../support/duration.js';
import { skipUnless } from '../../support/premise.js';
import { hiddenByDelegation } from '../delegation.js';
import { cniCalls, tornDown } from '../network.js';
import { isTerminal, podGoes } from '../pods.js';
import { broken, held, notExercised } from '../ruling.js';
import { type Judged, type Overall, judgedWait, lostIn, overall } from './overall.js';
import { tornLogs } from './processes.js';

/** What the CNI recorder answers in a plugin's place. */
const stagedError = 'staged by podlife';

/** A deleted pod goes, unless a finalizer holds it. */
export function deletedPodsGo(histories: History[]): Overall {
  const rulings = histories.flatMap((history) =>
    unstaged(history).flatMap((pod) =>
      pod.stopAsked && pod.hasSpec && (pod.gone ?? !pod.seen.at(-1)?.state.finalizers)
        ? { ...judgedWait(history, podGoes(pod)), pod: pod.name, symptom: whereStuck(pod) }
        : longUnseen(pod),
    ),
  );
  return overall(rulings, {
    broken: 'Deleted pods did not go',
    held: (count) => `All ${count} deleted pods went.`,
    none: 'No pod was seen to go.',
  });
}

/** Where CNI calls were recorded, each ADD of a pod that has ended is undone. */
export function teardownTakesEffect(histories: History[]): Overall {
  const recorded = histories.filter((history) => history.done('record-cni').length > 0);
  skipUnless(recorded.length > 0, 'Needs the CNI calls to be recorded: node access, and --allow-disruption files.');
  const rulings = recorded.flatMap((history) =>
    unstaged(history).flatMap((pod): Judged[] => {
      const calls = cniCalls(history, pod.name).filter((call) => call.pod === pod.name);
      // Whether a DEL that the scenario refused is sent again is that scenario's question.
      const spared = calls
        .filter(({ command, origin }) => command === 'DEL' && origin === 'staged')
        .map(({ sandbox }) => sandbox);
      const added = calls.some(({ command, sandbox }) => command === 'ADD' && !spared.includes(sandbox));
      const ended = pod.stopAsked !== undefined || pod.seen.some(({ state }) => isTerminal(state.phase));
      if (!added) return [];
      return ended ? [{ ...judgedWait(history, tornDown(pod, { spared })), pod: pod.name }] : longUnseen(pod);
    }),
  );
  const ruling = overall([...rulings, ...recorded.flatMap(tornLogs)], {
    broken: 'Networks were not torn down',
    held: (count) => `Every ADD was undone, for the ${count} pods whose CNI calls were recorded.`,
    none: 'No pod whose CNI calls were recorded was seen to be torn down.',
  });
  return { ...ruling, notChecked: [...hiddenByDelegation(...recorded), ...ruling.notChecked] };
}

/** No teardown or unmount error about the run's pods is in events or kubelet logs, but those that a scenario staged. */
export function noTeardownErrors(histories: History[]): Overall {
  const looks = histories.flatMap((history) => history.snapshots('teardown-errors')).sort((a, b) => a.at - b.at);
  const errors = [...new Set(looks.flatMap(({ shows }) => shows.errors))].filter(
    (error) => !error.includes(stagedError),
  );
  const last = looks.at(-1);
  const { read = [], unread = [], lost = [] } = last?.shows ?? {};
  const lastRead = last?.began ?? -Infinity;
  const spots = histories.flatMap((history) => history.blindSpots('podlife', 'api'));
  const [keptFromReading] = touching(spots, lastRead, Infinity);
  const rulings = histories.flatMap((history) =>
    unstaged(history).flatMap(({ name, uid = name, node = '', gone, lane }): Judged[] => {
      const named = new RegExp(`${name}(?![a-z0-9-])`);
      const own = errors.filter((each) => each.includes(uid) || named.test(each));
      if (own.length > 0) return own.map((error) => ({ ...broken(error), history }));
      if (!read.includes(node)) return [];
      // One that a controller made as its scenario was cleaned up is never seen to go, blind spot or not.
      if (keptFromReading && lastRead < (gone?.at ?? history.now))
        return [lostIn(history, `No log was read after ${lane} was seen to go. ${keptFromReading.why}`)];
      const readSince = lastRead >= (gone?.earliest ?? history.begin.at);
      return [{ ...(readSince ? held() : notExercised(`No log was read after ${lane} had gone.`)), history }];
    }),
  );
  const ruling = overall(rulings, {
    broken: 'Teardown errors were reported',
    held: (count) => `None for ${count} pods, in events or the kubelet logs of ${read.length} nodes.`,
    none: "No kubelet's log was read.",
    // A known issue must match each of them, so none may be left out.
    listsAll: true,
  });
  if (ruling.answer === 'broken') return ruling;
  skipUnless(
    !last || read.length > 0,
    "Needs a kubelet's log, which has most such errors: node access, and a kubelet that logs text to the journal.",
  );
  const logs = [
    ...unread.map((node) => `The kubelet's log on ${node} could not be read.`),
    ...lost.map(
      (node) => `Part of the kubelet's log on ${node}, which its journal lost at a reboot or for lack of room.`,
    ),
  ];
  return { ...ruling, notChecked: [...logs, ...hiddenByDelegation(...histories), ...ruling.notChecked] };
}

function whereStuck(pod: PodHistory): string {
  if (pod.lacksVolume) return 'missing-volume';
  if (pod.heard.length === 0) return 'never-ran';
  return pod.heard.some(({ death }) => death === undefined) ? 'running' : 'stopped';
}

/** In a blind spot that lasts to the end, a pod may have been deleted or let go, and have outstayed the budget. */
function longUnseen({ history, lane, gone }: PodHistory): Judged[] {
  const { earliest, at, blind = '' } = history.timeOf(history.now);
  if (gone ?? at - earliest <= history.budgetMs('removal')) return [];
  return [lostIn(history, `What became of ${lane} was not seen. ${blind}`)];
}

/** The pods whose teardown no scenario broke on purpose. */
function unstaged(history: History): PodHistory[] {
  const staged = history.all('staged');
  return PodHistory.all(history).filter(({ name }) => !staged.some(({ pod }) => name.startsWith(pod)));
}
