import { expect } from 'chai';
import { describe, it } from 'mocha';
import { settingsSchema } from '../../../helpers/config/schema.js';
import { Refusal } from '../../../helpers/history/exit.js';
import { planProofs, trialSettings } from '../../../helpers/commands/prove/plan.js';

const proofs = {
  faults: [
    { name: 'one', does: '', catches: ['a', 'b'] },
    { name: 'two', does: '', catches: ['c'] },
  ],
  releases: [{ version: '1.22.4', catches: ['d'] }],
};
const fault = { proof: 'fault' as const, under: 'one', ids: ['a'] };
const release = { proof: 'release' as const, under: '1.22.4', ids: ['d'] };

describe('the plan of prove', () => {
  it('makes a cluster only for what catches a selected check, and runs only those checks', () => {
    expect(planProofs(proofs, ['a', 'd', 'e'], { named: [] })).to.deep.equal({
      trials: [fault, release],
      notRun: [],
      byRecord: ['e'],
    });
  });

  it('runs a named fault once, and nothing else', () => {
    expect(planProofs(proofs, ['a', 'c', 'd', 'e'], { named: ['one', 'one'] })).to.deep.equal({
      trials: [fault],
      notRun: [],
      byRecord: [],
    });
  });

  it('sets releases aside with --image, and refuses if that leaves nothing', () => {
    const options = { named: [], image: 'mine' };
    expect(planProofs(proofs, ['a', 'd'], options)).to.deep.include({ trials: [fault], notRun: [release] });
    expect(() => planProofs(proofs, ['d'], options)).to.throw(Refusal, 'Drop --image');
  });

  it('refuses a fault that does not exist or catches nothing selected', () => {
    expect(() => planProofs(proofs, ['a'], { named: ['on'] })).to.throw(Refusal, 'They are: one, two.');
    expect(() => planProofs(proofs, ['a'], { named: ['two'] })).to.throw(Refusal, 'It catches: c.');
  });
});

describe('the settings of a trial', () => {
  const given = settingsSchema.parse({
    kubernetesVersion: '1.32.3',
    setup: 'true',
    keep: true,
    repeat: 5,
    budgets: { recovery: 200 },
  });

  it('are strict, run once and never keep the broken cluster', () => {
    const expected = { strict: true, keep: false, repeat: 1, setup: 'true', kubernetesVersion: '1.32.3', out: 'here' };
    expect(trialSettings(given, fault, 'here')).to.include(expected);
  });

  it('shorten only the budgets that the user left alone', () => {
    expect(trialSettings(given, fault, 'here').budgets).to.include({ removal: 45, recovery: 200 });
  });

  it('give a release its own version and the whole budgets', () => {
    expect(trialSettings(given, release, 'here')).to.deep.include({
      kubernetesVersion: '1.22.4',
      budgets: given.budgets,
    });
  });
});
