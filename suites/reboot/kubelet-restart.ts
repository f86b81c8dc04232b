import { expect, premise, scenario } from '../../helpers/scenario/index.js';
import { kubernetes, nodeRestarts } from '../../helpers/scenario/sources.js';
import { tolerances } from '../../helpers/scenario/tolerances.js';

export default scenario(
  'restart the kubelet under ready pods',
  { needs: ['systemd'], disrupts: ['restart'], seconds: 15, pods: 4 },
  async ({ node, witness }) => {
    const pods = await Promise.all(
      ['a', 'b', 'c'].map(async (name) => (await witness.start({ name, ready: 'always', probeSeconds: 5 })).ready()),
    );
    const restart = await node.restart('kubelet');
    premise((await node.worksAgain()).at, 'The restarted kubelet started no pod.');
    return Promise.all(
      pods.map(async (pod) => {
        await pod.lifeAfter(5);
        const wait = { measure: 'wait for Ready', from: Date.now(), limitMs: tolerances.prompt.ms };
        const ready = await pod.turns('ready', wait, () => pod.states().at(-1)?.ready);
        return {
          lane: pod.lane,
          restart,
          ready,
          lives: pod.lives(),
          states: pod.states().filter(({ at }) => at > restart.from),
        };
      }),
    );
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
    (pods) => {
      const disturbed = pods.filter(({ lives }) => lives.length > 1 || lives.some(({ term, death }) => term ?? death));
      expect(disturbed.map(({ lane }) => lane)).to.have.none('Containers were stopped');
      premise(
        pods.every(({ lives, restart }) => lives.some(({ lastSeen }) => lastSeen > restart.to)),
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
    (pods) => {
      premise(
        pods.every(({ lives }) => lives.length === 1 && lives[0]?.death === undefined),
        'A container was restarted, which rightly makes its pod unready.',
      );
      for (const { ready } of pods) expect(ready).to.have.happened();
      const flapped = pods.filter(({ states }) => states.some(({ ready }) => !ready));
      expect(flapped.map(({ lane }) => lane)).to.have.none('Ready pods turned unready and then ready again');
      return `All ${pods.length} pods stayed Ready.`;
    },
  );
