import {
  type History,
  type Life,
  type PodHistory,
  type Waited,
  expect,
  podOf,
  premise,
  rules,
  scenario,
  seconds,
  tolerances,
} from '../../helpers/scenario/index.js';
import { kubernetes, nodeRestarts } from '../sources.js';

const names = ['a', 'b', 'c'];
/** A kubelet keeps the readiness only of containers that had run for this long when it started. */
const matureSeconds = 10;
/** How long after the new kubelet has started a pod the others are watched for. */
const watchedSeconds = 5;

/** The kubelet goes by the runtime's start time, which the API rounds down to a second. */
function matureAt(pod: PodHistory, { start, container }: Life): number {
  const { startedAt = -Infinity } = pod.seen.at(-1)?.state.containers.find(({ name }) => name === container) ?? {};
  return Math.max(start, startedAt + seconds(1)) + seconds(matureSeconds);
}

/** A container that keeps restarting would never mature. */
function isMatureOrRestarted(pod: PodHistory): boolean {
  const lives = pod.heard.filter(({ container }) => container === 'main');
  return lives.length > 1 || lives.some((life) => life.lastSeen > matureAt(pod, life));
}

/** From when the new kubelet has shown that it works, and has had time to report on every pod. */
function settledAt(history: History): number {
  premise(history.done('restart').length > 0, 'The kubelet was not restarted.');
  const [canary] = rules.canariesStart(history);
  premise(canary?.at !== undefined, 'The restarted kubelet started no pod.');
  return canary.at + seconds(watchedSeconds - 1);
}

function readyAgain(pod: PodHistory): Waited {
  const timing = { measure: 'wait for Ready', from: settledAt(pod.history), limitMs: tolerances.prompt.ms };
  return rules.podTurns(pod, 'ready', timing, ({ ready }) => ready);
}

export default scenario(
  'restart the kubelet under ready pods',
  { needs: ['systemd'], disrupts: ['restart'], shares: 'kubelet-restart', seconds: 35, pods: 4 },
  async ({ node, witness, until, watchFor }) => {
    const pods = await Promise.all(
      names.map(async (name) => (await witness.start({ name, ready: 'always', probeSeconds: 5 })).ready()),
    );
    await until(`the containers to be ${matureSeconds} s old`, () =>
      pods.every((pod) => isMatureOrRestarted(pod.history)),
    );
    await node.restart('kubelet');
    await node.worksAgain();
    await Promise.all(pods.map((pod) => pod.lifeAfter(watchedSeconds)));
    await Promise.all(pods.map((pod) => watchFor(() => readyAgain(pod.history))));
  },
)
  .check(
    'reboot.kubelet-restart',
    'A kubelet restart restarts no container.',
    {
      basis: 'P',
      source: nodeRestarts('impact-of-a-kubelet-restart'),
      consequence: 'Every change to the kubelet restarts every pod on the node.',
    },
    (_, history) => {
      const pods = names.map((name) => podOf(history, name));
      const disturbed = pods.filter(
        (pod) => pod.lives().length > 1 || pod.lives().some(({ term, death }) => term ?? death),
      );
      expect(disturbed.map(({ lane }) => lane)).to.have.none(
        'Containers were stopped',
        ...disturbed
          .flatMap(({ heard }) => heard.slice(0, 1))
          .map(({ lane, term, lastSeen }) => ({ lane, from: term ?? lastSeen })),
      );
      premise(
        pods.every((pod) => pod.life().lastSeen > settledAt(history)),
        'The pods were not watched past the restart.',
      );
      return `All ${pods.length} processes ran on.`;
    },
  )
  .check(
    'reboot.readiness-steady',
    'A kubelet restart does not make a Ready pod unready.',
    {
      basis: 'P',
      source: kubernetes(134746),
      consequence: "Every change to the kubelet takes all of a node's pods out of their Services for a moment.",
    },
    (_, history) => {
      const pods = names.map((name) => podOf(history, name));
      const [restart] = history.done('restart');
      premise(
        restart && pods.every((pod) => pod.lives().length === 1 && pod.life().death === undefined),
        'A container was restarted, which rightly makes its pod unready.',
      );
      premise(
        pods.every((pod) => matureAt(pod, pod.life()) <= restart.earliest),
        `A container may have been under ${matureSeconds} s old at the restart, and no kubelet keeps the readiness of those.`,
      );
      for (const pod of pods) expect(readyAgain(pod)).to.have.happened();
      const flapped = pods.filter((pod) => pod.states().some(({ at, state }) => at > restart.earliest && !state.ready));
      expect(flapped.map(({ lane }) => lane)).to.have.none(
        'Ready pods turned unready and then ready again',
        ...flapped.flatMap((pod) => rules.readinessSpells(pod, false, restart.earliest)),
      );
      premise(
        history.outages(restart.earliest, history.now).length === 0,
        'The API did not answer, so the kubelet could not report.',
      );
      return `All ${pods.length} pods stayed Ready.`;
    },
  );
