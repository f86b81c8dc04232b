import { expect } from 'chai';
import { huntedRules } from '../../../helpers/rules/general/hunted.js';
import { recogniser, shippedSignatures } from '../../../helpers/scenario/recognise.js';
import { idsOf } from '../../../helpers/scenario/select.js';
import { loadCatalogue } from '../../../suites/catalogue.js';

const catalogue = await loadCatalogue();

function recognised(signature, kubelet, knownIssues = [], runtime = 'containerd://1.7.24') {
  const cluster = {
    kubernetesVersion: 'v1.34.3',
    runtime,
    nodes: [{ name: 'worker', kubeletVersion: kubelet, runtime }],
  };
  return recogniser(catalogue, { cluster, startedAt: '2026-06-01T00:00:00Z', judging: { knownIssues } })(
    signature,
    'worker',
  );
}

describe("a hunt's finding", () => {
  it("is fixed on a kubelet that lacks upstream's fix, and new on one that has it", () => {
    expect(recognised('no-late-kill.forced', 'v1.30.3')).to.deep.include({ status: 'fixed' });
    expect(recognised('no-late-kill.forced', 'v1.30.3').upstream.reason).to.equal(
      'Fixed in 1.31.0: kubernetes/kubernetes#124063',
    );
    expect(recognised('no-late-kill.forced', 'v1.31.0')).to.deep.equal({ status: 'new' });
  });

  it("is fixed by the runtime's release where the bug is the runtime's", () => {
    const on = (runtime) => recognised('network-released.add-cut-short', 'v1.34.3', [], runtime);
    expect(on('containerd://1.7.24').upstream.reason).to.match(/^Fixed in containerd 1\.7\.31, /);
    const runtimes = ['containerd://2.1.6', 'containerd://1.7.31', 'containerd://2.3.0', 'cri-o://1.1.0'];
    expect(runtimes.map((runtime) => on(runtime).status)).to.deep.equal(['fixed', 'new', 'new', 'new']);
  });

  it("is known only where its check's known issue applies", () => {
    expect(['v1.26.0', 'v1.27.0'].map((kubelet) => recognised('true-phase.none', kubelet).status)).to.deep.equal([
      'known',
      'new',
    ]);
  });

  it("is known as a skipped startup probe only after a kubelet restart, on kubelets that seed a sidecar's result", () => {
    const signature = 'init-order.startup-probe-skipped-after-kubelet-restart';
    const kubelets = ['v1.34.3', 'v1.35.3', 'v1.35.4', 'v1.36.1'];
    expect(kubelets.map((kubelet) => recognised(signature, kubelet).status)).to.deep.equal([
      'new',
      'new',
      'known',
      'known',
    ]);
    expect(recognised('init-order.startup-probe-skipped', 'v1.36.1').status).to.equal('new');
  });

  it("is known by a user's own entry, for that signature and until it expires", () => {
    const issue = { check: 'hunt.progress', symptom: '\\.start$', reason: 'Ours.', expires: '2026-06-01' };
    expect(recognised('progress.start', 'v1.34.3', [issue]).status).to.equal('known');
    expect(recognised('progress.end', 'v1.34.3', [issue]).status).to.equal('new');
    expect(recognised('progress.start', 'v1.34.3', [{ ...issue, expires: '2026-05-31' }]).status).to.equal('new');
  });

  it('is recognised only by signatures of real rules, each listed once, that lead to a check or a fix', () => {
    const entries = shippedSignatures();
    const all = entries.flatMap(({ signatures }) => signatures);
    expect(new Set(all).size).to.equal(all.length);
    expect(huntedRules.map(({ id }) => id)).to.include.members(all.map((signature) => signature.split('.')[0]));
    for (const { check, fixed } of entries)
      expect(fixed ?? idsOf(catalogue).find((id) => id === check), check).not.to.equal(undefined);
  });
});
