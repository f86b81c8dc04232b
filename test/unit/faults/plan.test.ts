import { expect } from 'chai';
import { describe, it } from 'mocha';
import { defaultKubernetesVersion as usual } from '../../../helpers/cluster/versions.js';
import { planProofs } from '../../../helpers/commands/prove/plan.js';
import { trialSettings } from '../../../helpers/commands/prove/trial-settings.js';
import { proofsSchema } from '../../../helpers/config/proofs.js';
import { settingsSchema } from '../../../helpers/config/schema.js';
import { Refusal } from '../../../helpers/support/exit.js';

const proofs = proofsSchema.parse({
  faults: [
    { name: 'one', does: '', sharesRun: 'both', budgets: { removal: 10 }, catches: { a: 'x', b: 'x' } },
    { name: 'two', does: '', sharesRun: 'both', budgets: { removal: 20, start: 5 }, catches: { c: 'x' } },
  ],
  releases: [
    { version: '1.22.4', catches: { d: 'x', general: 'x' }, with: { general: ['d'] } },
    { version: usual, catches: { mended: 'x', regressed: 'x', hopeless: 'x' } },
  ],
  remedies: [{ name: 'cure', does: '', mends: ['mended'] }],
  passOnRelease: { regressed: '1.22.4' },
  passOnMadeUpHistory: ['hopeless'],
});

const plan = (ids: string[], wishes = {}) => planProofs(proofs, ids, { named: [], ...wishes });
const runs = (ids: string[], wishes = {}) =>
  plan(ids, wishes).trials.map(({ name, release, ids }) => `${name} on ${release}: ${ids.join(' ')}`);

describe('the plan of prove', () => {
  it('runs the control first, and then only what catches a selected check', () => {
    expect(runs(['a', 'd', 'e'])).to.eql([`control on ${usual}: a d`, `one on ${usual}: a`, '1.22.4 on 1.22.4: d']);
    expect(plan(['a', 'd', 'e']).byRecord).to.eql(['e']);
  });

  it('injects faults that share a run together, with the longest of their budgets', () => {
    const [, shared] = plan(['a', 'c']).trials;
    expect(shared).to.deep.include({ name: 'both', serves: ['one', 'two'], budgets: { removal: 20, start: 5 } });
  });

  it('runs each named fault once and alone, and nothing else', () => {
    const wishes = { named: ['one', 'two', 'one'] };
    expect(plan(['a', 'c', 'd', 'e'], wishes).trials.map(({ name }) => name)).to.eql(['control', 'one', 'two']);
    expect(plan(['a', 'c', 'd', 'e'], wishes).byRecord).to.eql([]);
  });

  it('brings a check its companions, and claims nothing of them', () => {
    expect(runs(['general'])).to.have.members([`control on ${usual}: general d`, '1.22.4 on 1.22.4: general d']);
    expect(plan(['general']).claims.map(({ id }) => id)).to.eql(['general']);
  });

  it('finds a passing case elsewhere for what the default release breaks', () => {
    const { claims } = plan(['mended', 'regressed', 'hopeless']);
    expect(claims.map(({ failsIn, passesIn }) => [failsIn.name, passesIn?.name])).to.eql([
      ['control', 'remedies'],
      ['control', '1.22.4'],
      ['control', undefined],
    ]);
  });

  it("controls a fault on the user's release, and a release proof on one with the fix", () => {
    expect(runs(['a', 'd'], { kubernetesVersion: 'v1.22.4' })).to.eql([
      'control on 1.22.4: a d',
      'one on 1.22.4: a',
      `${usual} on ${usual}: d`,
    ]);
  });

  it('sets releases aside with --image, and refuses if that leaves nothing', () => {
    expect(runs(['a', 'd'], { image: 'mine' })).to.eql(['control on undefined: a', 'one on undefined: a']);
    expect(plan(['a', 'd'], { image: 'mine' }).notRun).to.eql([
      { id: 'd', proof: 'release', under: '1.22.4', message: 'Release proofs are not run with --image.' },
    ]);
    expect(() => plan(['d'], { image: 'mine' })).to.throw(Refusal, 'Drop --image');
  });

  it('sets aside a release that the runtime cannot serve', () => {
    const { trials, notRun } = plan(['a', 'd'], { runtime: 'containerd-2' });
    expect(trials.map(({ release }) => release)).not.to.include('1.22.4');
    expect(notRun[0].message).to.contain('containerd-2 cannot serve Kubernetes 1.22.4');
  });

  it('refuses a fault that does not exist or catches nothing selected', () => {
    expect(() => plan(['a'], { named: ['on'] })).to.throw(Refusal, 'They are: one, two.');
    expect(() => plan(['a'], { named: ['two'] })).to.throw(Refusal, 'It catches: c.');
  });
});

describe('the settings of a trial', () => {
  const given = settingsSchema.parse({ setup: 'true', keep: true, repeat: 5, budgets: { recovery: 200 } });
  const trial = { release: '1.32.3', budgets: { removal: 10, recovery: 10 } };

  it('are strict, run once and never keep the broken cluster', () => {
    const expected = { strict: true, keep: false, repeat: 1, setup: 'true', kubernetesVersion: '1.32.3', out: 'here' };
    expect(trialSettings(given, trial, 'here')).to.include(expected);
  });

  it('shorten only the budgets that the fault names and the user left alone', () => {
    expect(trialSettings(given, trial, 'here').budgets).to.include({ start: 120, removal: 10, recovery: 200 });
  });
});
