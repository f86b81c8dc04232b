import { spawnSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { expect } from 'chai';
import { describe, it } from 'mocha';
import { readProofs } from '../../../helpers/config/proofs.js';
import { defaultKubernetesVersion } from '../../../helpers/cluster/versions.js';
import { controllers } from '../../../helpers/operations/faults/controllers.js';
import { hasNodeScript, nodeScript } from '../../../helpers/operations/faults/node-script.js';
import { podControllers } from '../../../helpers/operations/faults/pod-controllers.js';
import { remedies as remedyControllers } from '../../../helpers/operations/faults/remedies.js';
import { idsOf } from '../../../helpers/scenario/select.js';
import { loadCatalogue } from '../../../suites/catalogue.js';

const { faults, releases, remedies, passOnRelease, passOnMadeUpHistory } = readProofs();

describe('manifests/proofs.yaml', () => {
  const names = [...faults, ...remedies].map(({ name }) => name);

  it('names only checks that exist, and at least 40 of them', async () => {
    const caught = [...new Set([...faults, ...releases].flatMap(({ catches }) => catches))];
    expect(idsOf(await loadCatalogue())).to.include.members(caught);
    expect(caught).to.have.lengthOf.at.least(40);
  });

  it('names each script and controller once, and no other fault', () => {
    const scripts = readdirSync(new URL('../../../manifests/faults', import.meta.url))
      .map((file) => file.replace(/\.sh$/, ''))
      .filter((name) => name !== 'common');
    expect(names).to.have.members([
      ...new Set([...scripts, ...Object.keys({ ...controllers, ...podControllers, ...remedyControllers })]),
    ]);
  });

  it('names a passing case for each check that the default release breaks, and for no other', () => {
    const broken = releases.find(({ version }) => version === defaultKubernetesVersion)?.catches ?? [];
    const mended = remedies.flatMap(({ mends }) => mends);
    expect([...mended, ...Object.keys(passOnRelease), ...passOnMadeUpHistory]).to.have.members(broken);
  });

  it('has no symptom that any failure would match', () => {
    for (const symptom of [...faults, ...releases].flatMap(({ symptoms }) => Object.values(symptoms)))
      expect('Waited 30.0 s for something else. Last saw: nothing').not.to.match(symptom);
  });

  it('gives companions only to checks that it catches, and only ones that exist', async () => {
    const ids = idsOf(await loadCatalogue());
    for (const proof of [...faults, ...releases]) {
      expect(proof.catches).to.include.members(Object.keys(proof.with));
      expect(ids).to.include.members(Object.values(proof.with).flat());
    }
  });

  it('has a fault for each of the five incidents', () => {
    expect(new Set(faults.flatMap(({ incident }) => incident ?? [])).size).to.equal(5);
  });

  for (const name of names.filter(hasNodeScript)) {
    it(`${name} is valid bash that does not know podlife's pods`, () => {
      const input = nodeScript(name, {});
      expect(spawnSync('bash', ['-n'], { input, encoding: 'utf8' })).to.include({ status: 0, stderr: '' });
      expect(input).not.to.match(/podlife|witness/);
    });
  }
});
