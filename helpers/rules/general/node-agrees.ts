import { group, min } from 'd3-array';
import type { Snapshot } from '../../history/entries.js';
import type { ContainerState, PodOnNode, PodStatus } from '../../history/states.js';
import { looksAt, stateAt } from '../../model/evidence.js';
import { type PodHistory, isTerminal } from '../../model/pod.js';
import { wasStoppingBy } from '../../model/stop-cause.js';
import { formatSeconds, overlapMs, touching } from '../../support/duration.js';
import { type PodRuling, eachPod, generalRule, inWay } from '../general-rule.js';
import { interruptionsOf } from '../interruptions.js';
import { cgroupCaveats } from '../remains.js';
import { brokenAt, held, notExercised } from '../ruling.js';
import { podLifecycle } from '../sources.js';
import { tolerances } from '../tolerances.js';

interface Disagreement {
  way: string;
  /** The container, or the run of it, that it is about. */
  about: string;
  /** Completes "The API says that". */
  words: string;
}

interface Compared extends Snapshot<'pod-on-node'> {
  disagreements: Disagreement[];
}

const mebibyte = 2 ** 20;

export default generalRule({
  name: 'node-agrees',
  guarantee:
    'A node runs what the API says: one copy of each running container, none of an ended one, under the memory limit that its status gives.',
  source: podLifecycle('container-states'),
  consequence: 'People and controllers act on a status that is not the truth.',
  needs: ['statuses', 'node looks'],
  isAlwaysExercised: true,
  heading: 'Nodes did not run what the API said',
  judge: eachPod(agrees, { wasSeen: true }),
  caveats: (histories) => cgroupCaveats(histories, 'Memory limits'),
});

function agrees(pod: PodHistory): PodRuling[] {
  const looks = looksAt(pod).flatMap((look): Compared[] => {
    const seen = stateAt(pod, look.began);
    if (!seen || seen.gone) return [];
    return [{ ...look, disagreements: compare(pod, seen.state, look) }];
  });
  const rulings = looks.flatMap((look, index) =>
    look.disagreements
      .filter((each) => !has(looks[index - 1], each))
      .flatMap((each) => rulingOn(pod, each, looks.slice(index))),
  );
  if (rulings.length > 0) return rulings;
  return looks.some(({ shows, disagreements }) => shows.running.length > 0 && disagreements.length === 0)
    ? [held()]
    : [];
}

function has(look: Compared | undefined, { way, about }: Disagreement): boolean {
  return look?.disagreements.some((each) => each.way === way && each.about === about) ?? false;
}

/** A status follows its node by some seconds, so only a disagreement that lasts is a breach. */
function rulingOn(pod: PodHistory, disagreement: Disagreement, looks: Compared[]): PodRuling[] {
  const { history, lane, node } = pod;
  const ended = looks.findIndex((look) => !has(look, disagreement));
  const lasting = ended < 0 ? looks : looks.slice(0, ended);
  const [first = 0, to = 0] = [lasting[0]?.at, lasting.at(-1)?.began];
  const from = Math.max(first, ...interruptionsOf(pod, first, to).map((span) => span.to));
  if (to - from <= tolerances.prompt.ms) return [];
  const doubts = [...touching(history.blindSpots('podlife', 'api', 'watch'), from, to), ...history.overloads(node)];
  if (to - from - overlapMs(doubts, from, to) <= tolerances.prompt.ms)
    return [notExercised(`The status of ${lane} may only have been late.`)];
  const message = `For ${formatSeconds(to - from)} the API said of ${lane} that ${disagreement.words}.`;
  const run = pod.knownLives.find(({ containerId }) => containerId === disagreement.about);
  return [inWay(disagreement.way, brokenAt({ lane, from, to }, message), run)];
}

function compare(
  pod: PodHistory,
  { containers, phase, node = '' }: PodStatus,
  { shows, at }: Snapshot<'pod-on-node'>,
): Disagreement[] {
  const { running } = shows;
  const runs = (id?: string): boolean => running.some((each) => id?.endsWith(each.id));
  const missing = containers
    .filter(({ is, id }) => is === 'running' && id !== undefined && !runs(id))
    .map(({ name, id = '' }) => ({ way: 'not-running', about: id, words: `${name} runs, and ${node} did not run it` }));
  const limits = containers.flatMap((container) => wrongLimit(pod, container, shows));
  // Of a witness, `true-status`, `one-life` and the checks of a stop judge the rest, and more finely.
  if (pod.isWitnessed) return [...(wasStoppingBy(pod, at) ? [] : missing), ...limits];
  const ended = containers.flatMap(({ is, id, previous }) => [is === 'terminated' ? id : undefined, previous?.id]);
  const runningOn = running
    .filter(({ id }) => isTerminal(phase) || ended.some((each) => each?.endsWith(id)))
    .map(({ name, id }) => ({ way: 'runs-on', about: id, words: `${name} has ended, and ${node} still ran it` }));
  const doubled = [...group(running, ({ name }) => name)]
    .filter(([, copies]) => copies.length > 1)
    .map(([name, { length }]) => ({
      way: 'two-copies',
      about: name,
      words: `it has one ${name}, and ${node} ran ${length}`,
    }));
  return [...missing, ...limits, ...runningOn, ...doubled];
}

/** A container is under its own cgroup's limit and its pod's. Between its runs only the pod's is there. */
function wrongLimit(pod: PodHistory, { name, memoryLimit }: ContainerState, shows: PodOnNode): Disagreement[] {
  if (memoryLimit === undefined) return [];
  // A sandboxed runtime, such as gVisor, may hold only the whole pod to a limit.
  const isSandboxed = pod.hasSpec && pod.spec.hasRuntimeClass;
  const own = shows.running.find((each) => each.name === name && each.hasCgroup && !isSandboxed);
  const inForce = min([shows.memoryLimit, own ? own.memoryLimit : memoryLimit], (limit) => limit) ?? Infinity;
  // The kernel rounds a limit down to a page.
  if (Math.abs(inForce - memoryLimit) < mebibyte) return [];
  const describe = (bytes: number): string => (bytes === Infinity ? 'none' : `${Math.round(bytes / mebibyte)}Mi`);
  const cgroup = inForce === shows.memoryLimit ? "the pod's cgroup" : 'its cgroup';
  const words = `${name} has a memory limit of ${describe(memoryLimit)}, and ${cgroup} on ${pod.node ?? ''} had ${describe(inForce)}`;
  return [{ way: 'memory-limit', about: name, words }];
}
