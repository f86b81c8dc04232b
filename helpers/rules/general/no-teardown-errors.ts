import type { Snapshot } from '../../history/entries.js';
import type { History } from '../../history/history.js';
import type { PodHistory } from '../../model/pod.js';
import { touching } from '../../support/duration.js';
import { skipUnless } from '../../support/premise.js';
import { hiddenByDelegation } from '../delegation.js';
import { type Judged, type PodRuling, generalRule, inWay } from '../general-rule.js';
import { interruptionsOf } from '../interruptions.js';
import { broken, held, notExercised } from '../ruling.js';

/** What the CNI recorder answers in a plugin's place. */
const stagedError = 'staged by podlife';
/** How a call fails when a daemon, a driver or a plugin is away, or is stopped in the middle of it. */
const calleeAway =
  /connection (refused|error|reset)|list of registered CSI drivers|context (canceled|deadline exceeded)|code = (Unavailable|DeadlineExceeded)|signal: (killed|terminated)/;

export default generalRule({
  name: 'no-teardown-errors',
  guarantee:
    "No teardown or unmount error for the suite's pods is in events or node logs, but those that a scenario staged.",
  basis: 'I',
  source: 'https://github.com/openshift/origin/issues/11808',
  consequence: 'Errors that mean nothing bury the ones that do.',
  needs: ['node access'],
  isAlwaysExercised: true,
  heading: 'Teardown errors were reported',
  judge: (models) =>
    judgeAll(
      models.map(({ history }) => history),
      models.flatMap(({ apiPods }) => apiPods),
    ),
  caveats(histories) {
    const last = looksIn(histories).at(-1);
    const { read = [], unread = [], lost = [] } = last?.shows ?? {};
    skipUnless(
      !last || read.length > 0,
      "Needs a kubelet's log, which has most such errors: node access, and a kubelet that logs text to the journal.",
    );
    return [
      ...unread.map((node) => `The kubelet's log on ${node} could not be read.`),
      ...lost.map(
        (node) => `Part of the kubelet's log on ${node}, which its journal lost at a reboot or for lack of room.`,
      ),
      ...hiddenByDelegation(...histories),
    ];
  },
});

/** Each look is at the whole run so far. */
function looksIn(histories: History[]): Snapshot<'teardown-errors'>[] {
  return histories.flatMap((history) => history.snapshots('teardown-errors')).sort((a, b) => a.at - b.at);
}

function judgeAll(histories: History[], pods: PodHistory[]): Judged[] {
  const looks = looksIn(histories);
  const errors = [...new Set(looks.flatMap(({ shows }) => shows.errors))].filter(
    (error) => !error.includes(stagedError),
  );
  const { began: lastRead = -Infinity, shows: { read = [] } = {} } = looks.at(-1) ?? {};
  const spots = histories.flatMap((history) => history.blindSpots('podlife', 'api'));
  const [keptFromReading] = touching(spots, lastRead, Infinity);
  const judge = (pod: PodHistory): PodRuling[] => {
    const { history, name, uid = name, node = '', gone, lane } = pod;
    const named = new RegExp(`${name}(?![a-z0-9-])`);
    // Someone else's pod may have its name in another attempt's namespace too.
    const own = errors.filter(
      (each) => each.includes(uid) || (name.startsWith(history.begin.prefix) && named.test(each)),
    );
    const unprovoked = own.filter((error) => !wasProvoked(pod, error));
    if (unprovoked.length > 0) return unprovoked.map((error) => inWay('logged', broken(error)));
    if (own.length > 0)
      return [notExercised(`podlife got in the way of the teardown of ${lane}, which logged an error.`)];
    if (!read.includes(node)) return [];
    // One that a controller made as its scenario was cleaned up is never seen to go, blind spot or not.
    if (keptFromReading && lastRead < (gone?.at ?? history.now))
      return [{ ...notExercised(`No log was read after ${lane} was seen to go. ${keptFromReading.why}`), lost: true }];
    return [
      lastRead >= (gone?.earliest ?? history.begin.at)
        ? held()
        : notExercised(`No log was read after ${lane} had gone.`),
    ];
  };
  return pods
    .filter(({ isStaged }) => !isStaged)
    .flatMap((pod) => judge(pod).map((ruling) => ({ ...ruling, history: pod.history, pod })));
}

/** podlife's own StopPodSandbox races the kubelet's, and a call fails if podlife has taken away what it goes to. */
function wasProvoked(pod: PodHistory, error: string): boolean {
  if (pod.operations('stop-sandbox').some(({ sandbox }) => error.includes(sandbox))) return true;
  const { history, gone, seen } = pod;
  const wasInterrupted = interruptionsOf(pod, seen[0]?.at ?? history.begin.at, gone?.at ?? history.now).length > 0;
  return (wasInterrupted || history.operations('fail-csi').length > 0) && calleeAway.test(error);
}
