// A real run of the whole catalogue on a 1.36.3 kubelet. CONTRIBUTING.md says how it was made.
import { expect } from 'chai';
import { describe, it } from 'mocha';
import { readResults } from '../../../helpers/history/results-file.js';
import { describeFix, knownIssueAmong, shippedKnownIssues } from '../../../helpers/scenario/known-issues.js';
import { checks } from '../checks/sample.js';
import { copyOf, judge, sample, verdictsOf } from './samples.js';

const saved = readResults(sample('kubelet-1.36.3'));
const issues = shippedKnownIssues();
const messageOf = (id) => saved.checks.find((check) => check.id === id).message;

function isKnown(id, message, kubelet) {
  const versions = { kubernetesVersion: 'v1.34.3', runtime: saved.cluster.runtime, kubelet };
  return knownIssueAmong(issues, { id, message }, versions, saved.startedAt) !== undefined;
}

describe('a run on a 1.36.3 kubelet', () => {
  it('is judged again as it was, is green, and gives each known its cause', async function () {
    this.timeout(60_000);
    const { verdicts, results, code } = await judge(copyOf('kubelet-1.36.3'));
    expect(verdicts).to.deep.equal(verdictsOf(saved));
    expect(code).to.equal(0);
    for (const { id, verdict, knownIssue } of results.checks.filter(({ verdict }) => verdict !== 'pass'))
      expect([verdict, Boolean(knownIssue?.reason && knownIssue.link)], id).to.deep.equal(['known', true]);
  });

  const releases = ['1.34.3', '1.35.0', '1.35.6', '1.36.1', '1.36.3', '1.37.0', '1.38.0'];
  for (const [id, affected] of [
    ['reboot.unready-stays', releases.slice(1)],
    ['termination.exec-readiness', ['1.35.0', '1.35.6', '1.36.3']],
    ['startup.probe-after-restart', releases.slice(1, -1)],
  ])
    it(`takes its failure of ${id} for known only on the kubelets that have that bug`, () => {
      expect(releases.filter((kubelet) => isKnown(id, messageOf(id), kubelet))).to.deep.equal(affected);
    });

  for (const [id, what, from, to] of [
    ['reboot.unready-stays', 'a pod with a readiness probe', 'startup,', 'readiness,'],
    ['reboot.unready-stays', 'a second pod', /$/, '\n  readiness, for a moment'],
    ['reboot.unready-stays', 'the flap of older kubelets', 'and it still is', 'for a moment'],
    ['termination.exec-readiness', 'a probe that was run', 'Its exec probe was no longer run. ', ''],
    [
      'startup.probe-after-restart',
      'a start that was not inherited',
      'was Ready from its first status',
      'turned Ready',
    ],
    ['startup.probe-after-restart', 'a start that is never corrected', 'for a moment', 'and it still is'],
  ])
    it(`does not take ${what} for the known issue of ${id}`, () => {
      expect(isKnown(id, messageOf(id).replace(from, to), '1.36.3')).to.equal(false);
    });
});

describe('a regression that upstream has fixed', () => {
  it('is named only on the kubelets that have it', () => {
    const check = checks.find(({ id }) => id === 'reboot.crash-beside-sidecar');
    const releases = ['v1.34.3', 'v1.35.0', 'v1.35.3', 'v1.35.4', 'v1.36.1'];
    expect(releases.filter((kubelet) => describeFix(check, kubelet))).to.deep.equal(['v1.35.0', 'v1.35.3']);
  });
});
