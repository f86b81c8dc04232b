import { expect, premise, scenario } from '../../helpers/scenario/index.js';
import { kubernetes } from '../../helpers/scenario/sources.js';

const killed = 137;

export default scenario(
  'edit the manifest of kube-apiserver',
  {
    on: 'control-plane',
    needs: ['static-pods', 'tool:curl'],
    disrupts: ['control-plane'],
    exclusive: 'cluster',
    seconds: 40,
    pods: 0,
    creates: "an annotation in kube-apiserver's manifest",
  },
  ({ updateApiServer }) => updateApiServer(),
).check(
  'static.apiserver-graceful',
  'On a manifest update the real kube-apiserver exits by itself or gets its whole period, with no overlap.',
  {
    basis: 'I',
    source: kubernetes(131052),
    consequence: 'Clients lose requests at every control-plane update.',
    fixed: { in: ['1.22.5', '1.23.0'], link: kubernetes(104743) },
  },
  ({ old, next, graceMs, exitCode }) => {
    expect(next).to.have.startedAfter(old);
    if (exitCode !== undefined && exitCode !== killed) return `It exited by itself, with code ${exitCode}.`;
    premise(
      exitCode === killed || old.lastSeen - (old.stopAsked ?? 0) > graceMs,
      'It stopped early, and the runtime no longer knew whether it had been killed.',
    );
    expect(old).to.have.lived({ at: old.stopAsked, name: 'edit' }, { atLeast: graceMs });
    return 'It was given its whole period.';
  },
);
