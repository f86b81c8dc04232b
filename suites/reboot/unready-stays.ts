import { type WitnessSpec, expect, podOf, premise, rules, scenario, seconds } from '../../helpers/scenario/index.js';
import { kubernetes } from '../sources.js';

const pods: Record<string, WitnessSpec> = {
  readiness: { ready: 'never', probeSeconds: 5 },
  startup: { failingProbe: { kind: 'startup', patient: true } },
};
/** From 1.35 a kubelet keeps the readiness of the containers that had run for 10 s, and treats younger ones as new. */
const matureSeconds = 11;
const watchedSeconds = 5;

export default scenario(
  'restart the kubelet under pods whose probes have never passed',
  { needs: ['systemd'], disrupts: ['restart'], shares: 'kubelet-restart', seconds: 25, pods: 3 },
  async ({ node, witness }) => {
    const started = await Promise.all(Object.entries(pods).map(([name, spec]) => witness.start({ name, ...spec })));
    await Promise.all(started.map((pod) => pod.lifeAfter(matureSeconds)));
    await node.restart('kubelet');
    await node.worksAgain();
    await Promise.all(started.map((pod) => pod.lifeAfter(watchedSeconds)));
  },
).check(
  'reboot.unready-stays',
  'A kubelet restart never makes Ready a pod whose probe has not passed.',
  {
    basis: 'P',
    source: kubernetes(135795),
    consequence: 'Pods that cannot serve get traffic, and a rollout takes them for available.',
  },
  (_, history) => {
    const unready = Object.keys(pods).map((name) => podOf(history, name));
    const [restart] = history.done('restart');
    premise(restart, 'The kubelet was not restarted.');
    premise(
      unready.every(({ seen }) => seen.every(({ at, state }) => at > restart.earliest || !state.ready)),
      'A pod was Ready before the restart.',
    );
    const turned = unready.flatMap((pod) => {
      const [spell] = rules.readinessSpells(pod, true);
      const howLong = pod.seen.at(-1)?.state.ready ? 'and it still is' : 'for a moment';
      return spell ? { ...spell, howLong } : [];
    });
    expect(turned.map(({ lane, howLong }) => `${lane}, ${howLong}`)).to.have.none(
      'Pods whose probes had never passed turned Ready',
      ...turned,
    );
    const watchedUntil = (rules.canariesStart(history)[0]?.at ?? Infinity) + seconds(watchedSeconds - 1);
    premise(
      unready.every((pod) => pod.states().length > 0 && pod.life().lastSeen > watchedUntil),
      'The pods were not watched until the new kubelet had reported on them.',
    );
    premise(
      history.outages(restart.earliest, history.now).length === 0,
      'The API did not answer, so the kubelet could not report.',
    );
    return 'Both pods stayed unready.';
  },
);
