import { expect } from 'chai';
import { describe, it } from 'mocha';
import { formatSummary } from '../../../helpers/report/summary.js';
import { releaseOf } from '../../../helpers/report/wording.js';
import { colorsFor } from '../../../helpers/report/terminal-text.js';
import { attempt, check, flakyCheck, overlapFailure, results } from './builders.js';

const summary = (...args: Parameters<typeof results>) => formatSummary(results(...args), 'out', colorsFor({}, {}));

describe('the summary', () => {
  it('tells of a failure what happened, why it matters and how to see it again', () => {
    expect(summary([check('a.fine'), overlapFailure]).split('\n')).to.eql([
      '✗ static.replace-no-overlap   on podlife-worker, Kubernetes 1.22.4',
      '  The new pod started 15.4 s before the old one exited.',
      "  Both held the same name, so one's probes can be answered by the other.",
      '  Fixed in 1.22.5 and 1.23.0: kubernetes/kubernetes#104743',
      '  Evidence: out/evidence/static/replace.1.1',
      '  Again: podlife run --only static.replace-no-overlap --kubernetes-version 1.22.4 --seed 4182',
      '',
      '2 checks in 3 min 12 s: 1 fail, 1 pass',
      'Report: out/report.html',
    ]);
  });

  it('gives a flaky check its rate, and the node of an attempt that failed', () => {
    const flaky = flakyCheck('a.race', 3, 40);
    expect(summary([flaky])).to.include(
      '≈ a.race   flaky on podlife-worker2, Kubernetes 1.22.4\n  3 of 40 attempts failed.\n',
    );
    flaky.attempts.push(attempt({ verdict: 'inconclusive' }));
    expect(summary([flaky])).to.include('3 of 40 attempts failed (and 1 could not tell).');
    flaky.message = `3 of 40 attempts failed. ${flaky.message}`;
    expect(summary([flaky]).match(/3 of 40/g)).to.have.length(1);
  });

  it('indents every line of a message, and claims no consequence where it could not tell', () => {
    const text = summary([
      check('a.b', { verdict: 'inconclusive', message: 'One.\r\n\x1b[1ATwo.', consequence: 'Harm.' }),
    ]);
    expect(text).to.include('? a.b   inconclusive on Kubernetes 1.22.4\n  One.\n  Two.\n').and.not.include('Harm.');
  });

  it('puts the worst first, groups skipped checks by reason, and ends with the run as a whole', () => {
    const text = summary(
      [
        check('s.one', { verdict: 'skipped', message: 'Needs node access.' }),
        check('s.two', { verdict: 'skipped', message: 'Needs storage.' }),
        check('s.three', { verdict: 'skipped', message: 'Needs node access.' }),
        check('k.bug', { verdict: 'known', knownIssue: { reason: 'Open bug.', link: 'https://example.com/1' } }),
        check('i.unsure', { verdict: 'inconclusive' }),
        flakyCheck('f.race', 1, 2),
        overlapFailure,
      ],
      { unhealthyBefore: ['pod/dns'], notes: ['A note.'], errors: ['A crash.'], interrupted: true },
    );
    const positions = [
      '✗ static',
      '≈ f.race',
      '? i.unsure',
      '! k.bug   known: Open bug.\n  https://example.com/1',
      '– 2 skipped: Needs node access.\n  s.one, s.three\n– 1 skipped: Needs storage.\n  s.two',
      '  - pod/dns',
      '  - A note.',
      '  - A crash.',
      'interrupted',
      '7 checks in',
    ].map((part) => text.indexOf(part));
    expect(positions).to.not.include(-1);
    expect(positions).to.eql(positions.toSorted((a, b) => a - b));
  });

  it('lists the passes that left a part unchecked, and only those', () => {
    const text = summary([
      check('a.whole', { notChecked: [] }),
      check('a.part', { notChecked: ['Routes: no node access.', 'Leases.\nNo IPAM.'] }),
    ]);
    expect(text.split('\n\n')[0].split('\n')).to.eql([
      '✓ 1 passed with parts not checked:',
      '  - a.part: Routes: no node access.',
      '  - a.part: Leases.',
      '    No IPAM.',
    ]);
    expect(summary([check('a.whole', { notChecked: [] })])).to.not.include('not checked');
  });

  for (const verdict of ['fail', 'flaky', 'inconclusive', 'known', 'skipped'] as const) {
    it(`names, once, what a check that is ${verdict} left unchecked`, () => {
      expect(summary([check('a.b', { verdict, notChecked: ['Routes.'] })]).match(/Routes\./g)).to.have.length(1);
    });
  }
});

describe('the release that a report names', () => {
  const on = (api, ...kubelets) => {
    const { cluster, ...run } = results([check('a.b', { verdict: 'fail' }, { node: 'n1' })]);
    const nodes = kubelets.map((kubeletVersion, index) => ({ name: `n${index}`, kubeletVersion }));
    return { ...run, cluster: { ...cluster, kubernetesVersion: api, nodes } };
  };

  it("includes the kubelets' where they differ, and in a failure's heading that of its node", () => {
    const mixed = on('v1.34.3', 'v1.34.3', 'v1.33.4');
    expect(releaseOf(mixed)).to.equal('Kubernetes 1.34.3 with kubelets 1.33.4 and 1.34.3');
    expect(formatSummary(mixed, 'out')).to.contain('on n1, Kubernetes 1.34.3 with kubelet 1.33.4');
    expect(releaseOf(mixed, 'n0')).to.equal('Kubernetes 1.34.3');
  });

  it("takes no vendor's suffix for another release", () =>
    expect(releaseOf(on('v1.30.3-eks-a18cd3a', 'v1.30.3-eks-1552ad0'))).to.equal('Kubernetes 1.30.3-eks-a18cd3a'));
});
