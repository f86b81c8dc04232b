// Ways in which a run could be green without having earned it.
import { expect } from 'chai';
import { describe, it } from 'mocha';
import { RunFolder } from '../../../helpers/run/run-folder.js';
import { Tally } from '../../../helpers/run/tally.js';
import { scenario } from '../../../helpers/scenario/index.js';
import { Judge } from '../../../helpers/scenario/judge.js';
import { exitCodeOf } from '../../../helpers/scenario/outcome.js';
import invariants from '../../../suites/invariant/whole-run.js';
import { temporaryFolder } from '../../support/cli.js';
import { deleted, gone, historyOf, look, pod } from '../../support/history.js';

const header = {
  cluster: { kubernetesVersion: 'v1.34.3', runtime: 'containerd://1.7.24', nodes: [] },
  startedAt: '2026-12-31T00:00:00Z',
  repeat: 1,
  judging: { knownIssues: [], againFlags: [], require: [], strict: false },
};

describe('a teardown error beside known noise', () => {
  const check = invariants.checks.find(({ id }) => id === 'invariant.no-teardown-errors');
  const noise = (n) =>
    `UnmountVolume.NewUnmounter failed for volume ${n} of uid-of-pod: failed to open volume data file`;
  const real = 'failed to destroy network for sandbox of uid-of-pod: plugin crashed';
  const judged = (errors) => {
    const history = historyOf(
      pod(),
      deleted(10),
      gone(12),
      look(50, 'teardown-errors', { errors, read: ['worker'], unread: [] }, ''),
    );
    return new Judge(header).overRun(check, 1, [history], history);
  };

  for (const count of [1, 12]) {
    const noises = Array.from({ length: count }, (_, n) => noise(n));
    it(`fails, and is shown, after ${count} lines of noise that alone are known`, () => {
      expect(judged(noises).verdict).to.equal('known');
      expect(judged([...noises, real]))
        .to.include({ verdict: 'fail' })
        .and.have.property('message')
        .that.contains(real);
    });
  }
});

describe('a check that throws', () => {
  function results(throwsAt, errors = []) {
    let tries = 0;
    const subject = scenario('b', {}, async () => undefined).check('a.b', 'It holds.', (facts) =>
      ++tries === throwsAt ? facts.x : 'Fine.',
    );
    const [check] = subject.checks;
    const tally = new Tally(header, new RunFolder(temporaryFolder()), [{ scenario: subject, checks: [check] }]);
    for (const each of [1, 2])
      tally.add([{ check, attempt: { ...tally.judge.attempt(check, historyOf()), try: each } }]);
    return tally.results({ durationMs: 1, interrupted: false, errors });
  }

  it('is an error of the run, asks for no other try, and is not outvoted by one', () => {
    const thrown = results(1);
    expect([thrown.checks[0].verdict, thrown.checks[0].attempts[0].lasting, exitCodeOf(thrown)]).to.deep.equal([
      'inconclusive',
      true,
      3,
    ]);
    expect(thrown.errors).to.have.length(1);
    expect(thrown.errors[0]).to.contain('a.b: The check itself broke');
  });

  it('is no longer one when the run is judged again by a mended check', () => {
    expect(exitCodeOf(results(0, results(1).errors))).to.equal(0);
  });
});
