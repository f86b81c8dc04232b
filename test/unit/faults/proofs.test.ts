import { spawnSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { expect } from 'chai';
import { describe, it } from 'mocha';
import { readProofs } from '../../../helpers/config/proofs.js';
import { controllers } from '../../../helpers/operations/faults/controllers.js';
import { hasNodeScript, nodeScript } from '../../../helpers/operations/faults/node-script.js';
import { idsOf } from '../../../helpers/scenario/select.js';
import { loadCatalogue } from '../../../suites/catalogue.js';

describe('manifests/proofs.yaml', () => {
  const { faults, releases } = readProofs();
  const names = faults.map(({ name }) => name);

  it('names only checks that exist, and at least 40 of them', async () => {
    const caught = [...new Set([...faults, ...releases].flatMap(({ catches }) => catches))];
    expect(idsOf(await loadCatalogue())).to.include.members(caught);
    expect(caught).to.have.lengthOf.at.least(40);
  });

  it('names each script and controller once, and no other fault', () => {
    const scripts = readdirSync(new URL('../../../manifests/faults', import.meta.url))
      .map((file) => file.replace(/\.sh$/, ''))
      .filter((name) => name !== 'common');
    expect(names).to.have.members([...new Set([...scripts, ...Object.keys(controllers)])]);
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
