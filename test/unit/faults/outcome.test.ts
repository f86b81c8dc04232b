import { expect } from 'chai';
import { describe, it } from 'mocha';
import { type TrialResult, isWorthRunning, rowOf } from '../../../helpers/commands/prove/outcome.js';
import type { Claim, Trial } from '../../../helpers/commands/prove/plan.js';
import { type Verdict, verdicts } from '../../../helpers/history/results.js';

const trial = (name: string): Trial => ({ name, serves: [], release: '1.34.3', alterations: [], budgets: {}, ids: [] });
const [passesIn, failsIn] = [trial('control'), trial('kill')];
const claim: Claim = { id: 'a', proof: 'fault', under: 'kill', symptom: /early/, companions: [], failsIn, passesIn };

const gave = (verdict: Verdict, message = 'killed early'): TrialResult => ({
  checks: [{ id: 'a', verdict, message }],
  unavailable: new Map(),
});
const findings = (control: TrialResult, faulty?: TrialResult) =>
  new Map(faulty ? [[failsIn, faulty]] : []).set(passesIn, control);
const row = (control: TrialResult, faulty?: TrialResult) => rowOf(claim, findings(control, faulty));

describe('the outcome of a proof', () => {
  it('is not run on a runtime that does not have the bug', () => {
    const on = (runtime: string, verdict: Verdict) =>
      rowOf({ ...claim, runtime: 'containerd <2' }, findings(gave('pass'), { ...gave(verdict), runtime })).outcome;
    expect([
      on('containerd://2.1.4', 'pass'),
      on('containerd://1.7.24', 'pass'),
      on('containerd://1.7.24', 'fail'),
    ]).to.eql(['not run', 'missed', 'caught']);
  });

  it('is caught only for a fail, after a control that passed', () => {
    const isCaught = (control: Verdict, faulty: Verdict) => row(gave(control), gave(faulty)).outcome === 'caught';
    expect(verdicts.filter((verdict) => isCaught('pass', verdict))).to.eql(['fail']);
    expect(verdicts.filter((verdict) => isCaught(verdict, 'fail'))).to.eql(['pass']);
  });

  it('is a miss for another symptom', () => {
    expect(row(gave('pass'), gave('fail', 'killed late'))).to.include({
      outcome: 'missed',
      message: 'Another symptom than /early/: killed late',
    });
  });

  it('is a miss when the control did not pass, and the fault is then not worth running', () => {
    expect(row(gave('fail', 'Broken.'))).to.include({
      outcome: 'missed',
      message: 'Not proved, since its control gave fail: Broken.',
    });
    expect(isWorthRunning(claim, findings(gave('fail')))).to.equal(false);
    expect(isWorthRunning(claim, findings(gave('pass')))).to.equal(true);
    expect(isWorthRunning(claim, new Map())).to.equal(true);
  });

  it('is not run, with the reason, where the stack skips the check or cannot take the fault', () => {
    expect(row(gave('skipped', 'No logind.'))).to.include({ outcome: 'not run', message: 'Skipped here: No logind.' });
    const unavailable = { ...gave('pass'), unavailable: new Map([['kill', 'kill needs runc.']]) };
    expect(row(gave('pass'), unavailable)).to.include({ outcome: 'not run', message: 'kill needs runc.' });
  });

  it('is never caught without its control, and a miss stands without one', () => {
    const unmade = { checks: [], unavailable: new Map(), cutShort: 'No cluster.' };
    expect(row(unmade, gave('fail'))).to.include({ outcome: 'not run', message: 'No cluster.' });
    expect(row(unmade, gave('pass'))).to.include({ outcome: 'missed' });
  });

  it('names its control', () => {
    const seen = findings(gave('pass'), gave('fail'));
    const controls = [{}, { remedy: 'cure' }, { passesIn: undefined }].map((how) => rowOf({ ...claim, ...how }, seen));
    expect(controls.map(({ control }) => control)).to.eql(['1.34.3', 'cure', 'made-up history']);
    expect(controls.map(({ outcome }) => outcome)).to.eql(['caught', 'caught', 'caught']);
  });
});
