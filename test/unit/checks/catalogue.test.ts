import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { describe, it } from 'mocha';
import { readProofs } from '../../../helpers/config/proofs.js';
import { checksPage } from '../../../scripts/docs/checks-page.js';
import { loadCatalogue } from '../../../suites/catalogue.js';
import { root } from '../../support/cli.js';

const checks = (await loadCatalogue()).flatMap((scenario) => scenario.checks);

describe('the catalogue', () => {
  it('gives every check a basis and a consequence, and every upstream one a source', () => {
    for (const { id, basis, source, consequence } of checks) {
      expect([basis, consequence, basis === 'own' || source].every(Boolean), id).to.equal(true);
    }
  });

  it('has every check that a proof names', () => {
    const { faults, releases } = readProofs();
    expect(checks.map(({ id }) => id)).to.include.members([...faults, ...releases].flatMap(({ catches }) => catches));
  });

  it('is what docs/checks.md says', async () => {
    expect(readFileSync(join(root, 'docs/checks.md'), 'utf8'), 'run "npm run docs"').to.equal(await checksPage());
  });
});
