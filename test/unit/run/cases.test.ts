// Real runs, each on a healthy cluster with one thing in podlife's way.
import { expect } from 'chai';
import { describe, it } from 'mocha';
import { copyOf, judge } from './samples.js';

const judged = (name) => judge(copyOf(`cases/${name}`));

describe('a real run', () => {
  it('in which podlife was suspended while a ConfigMap went before its pod does not pass', async () => {
    const { check, code } = await judged('suspended');
    expect(check('namespace.pods-first').message).to.contain("the API wrote that before the pod's own deletion");
    expect([check('namespace.pods-first').verdict, code]).to.deep.equal(['fail', 1]);
  });

  it('in which the API server was paused for 50 s could not tell, said why, and tried again', async () => {
    const { check, code } = await judged('api-paused');
    const { attempts } = check('termination.readiness');
    expect(attempts.map(({ verdict }) => verdict)).to.deep.equal(['inconclusive', 'pass']);
    expect(attempts[0].message).to.contain('The API did not answer');
    expect(code).to.equal(0);
  });

  it('whose periods a webhook capped at 5 s is judged by the stored spec, or skipped naming the rewrite', async () => {
    const { check, results } = await judged('periods-capped');
    expect(check('termination.grace-period')).to.include({ verdict: 'pass' });
    expect(check('termination.grace-period').message).to.contain('(allowed: 3.5 s to 9.0 s)');
    expect(check('termination.shortened-grace')).to.include({ verdict: 'skipped' });
    for (const { id, verdict, message } of results.checks.filter(({ id }) => id !== 'termination.kubelet-restart'))
      expect(`${verdict} ${message}`, id).to.match(/^pass |^skipped Admission changed the grace period .* to 5 s/);
  });

  it("whose pods got a sidecar from a webhook does not take that one's exit code for the witness's", async () => {
    expect((await judged('sidecar-injected')).verdicts).to.deep.equal({ 'termination.prompt-exit': 'pass' });
  });
});
