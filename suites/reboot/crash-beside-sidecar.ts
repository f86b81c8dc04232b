import {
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
import { kubernetes, podLifecycle } from '../sources.js';

/** From 1.35 a kubelet does not probe again a sidecar that had run for 10 s. The API rounds its start down to a second. */
const matureMs = seconds(11);

function startsAgain(pod: PodHistory): Waited {
  const [crashed] = pod.lives('main');
  premise(crashed?.death !== undefined && crashed.term === undefined, 'The app did not exit by itself.');
  // A container's first restart has no back-off.
  return rules.podStarts(pod, crashed.death, { limitMs: tolerances.prompt.ms, during: ' again' });
}

export default scenario(
  'restart the kubelet, and then crash an app beside a sidecar with a startup probe',
  { needs: ['systemd', 'sidecars'], disrupts: ['restart'], shares: 'kubelet-restart', seconds: 25 },
  async ({ node, witness, until, watchFor }) => {
    const pod = await witness.start({
      note: 'run',
      exitsOnNote: true,
      exitCode: 1,
      init: [{ name: 'sidecar', sidecar: true, passingProbe: 'startup' }],
    });
    await pod.lifeOnce('note');
    await until('the sidecar to mature', () =>
      pod.lives('sidecar').some(({ start, lastSeen }) => lastSeen > start + matureMs),
    );
    await node.restart('kubelet');
    await pod.setNote('crash');
    await until('the app to exit', () => pod.lives()[0]?.death);
    await watchFor(() => startsAgain(pod.history));
  },
).check(
  'reboot.crash-beside-sidecar',
  'After a kubelet restart, an app that crashes beside a sidecar with a startup probe is restarted.',
  {
    basis: 'P',
    source: podLifecycle('restart-policy'),
    consequence:
      'After any change to the kubelet, an app in a service mesh that crashes stays down until its pod is deleted.',
    fixed: { since: '1.35.0', in: ['1.35.4', '1.36.0'], link: kubernetes(137146) },
  },
  (_, history) => {
    const pod = podOf(history);
    const [restart] = history.done('restart');
    premise(restart, 'The kubelet was not restarted.');
    const [sidecar] = pod.lives('sidecar');
    premise(sidecar && sidecar.start + matureMs <= restart.earliest, 'The sidecar was too young at the restart.');
    const started = startsAgain(pod);
    premise(started.from > restart.earliest, 'The app exited before the restart.');
    premise(sidecar.death === undefined, 'The sidecar was stopped, so it was probed afresh.');
    expect(started).to.have.happened();
  },
);
