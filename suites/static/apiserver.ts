import { assertAt, expect, formatSeconds, marksOf, podOf, premise, scenario } from '../../helpers/scenario/index.js';
import { kubernetes } from '../sources.js';

const killed = 137;
/** The node's processes are listed about four times a second, so one is last seen up to this long before its death. */
const lookGapMs = 300;

export default scenario(
  'edit the manifest of kube-apiserver',
  {
    on: 'control-plane',
    needs: ['static-pods', 'tool:curl'],
    disrupts: ['control-plane'],
    exclusive: 'cluster',
    shares: 'control-plane-reboot',
    seconds: 40,
    pods: 0,
    creates: "an annotation in kube-apiserver's manifest",
  },
  async ({ updateApiServer }) => {
    await updateApiServer();
  },
).check(
  'static.apiserver-graceful',
  'On a manifest update the real kube-apiserver exits cleanly or gets its whole grace period, and its replacement starts only afterwards.',
  {
    basis: 'I',
    source: kubernetes(131052),
    consequence: 'Clients lose requests at every control-plane update.',
    fixed: { in: ['1.22.5', '1.23.0'], link: kubernetes(104743) },
  },
  (_, history) => {
    const old = podOf(history, 'kube-apiserver', 'old');
    const life = old.life();
    expect(podOf(history, 'kube-apiserver', 'new').life()).to.have.startedAfter(life);
    const { periodMs } = old;
    const exitCode = marksOf(life, 'exit-code').map(({ detail }) => Number(detail))[0];
    const livedMs = life.lastSeen - (life.stopAsked ?? life.start);
    const reboot = history.done('reboot').length > 0 ? ' Its node was then rebooted, for the rolling reboot.' : '';
    if (exitCode === 0) return `It exited by itself, with code 0.${reboot}`;
    assertAt(
      { lane: life.lane, from: life.lastSeen },
      exitCode === undefined || exitCode === killed,
      `It crashed with code ${exitCode ?? ''}, ${formatSeconds(livedMs)} after the edit.`,
    );
    premise(
      exitCode === killed || livedMs + lookGapMs > periodMs,
      'It stopped early, and the runtime no longer knew whether it had been killed.',
    );
    expect(life).to.have.lived({ at: life.stopAsked, name: 'edit' }, { atLeast: periodMs });
    return `It was given its whole grace period.${reboot}`;
  },
);
