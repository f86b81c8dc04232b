import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { describe, it } from 'mocha';
import { readProofs } from '../../../helpers/config/proofs.js';
import { readRecord } from '../../../helpers/history/record-file.js';
import { readResults } from '../../../helpers/history/results-file.js';
import { applyCheck } from '../../../helpers/scenario/judge.js';
import { checksPage } from '../../../scripts/docs/checks-page.js';
import { loadCatalogue } from '../../../suites/catalogue.js';
import { root } from '../../support/cli.js';
import { breaks, mends } from './alterations.js';

const checks = (await loadCatalogue()).flatMap((scenario) => scenario.checks);
const sample = join(root, 'test/samples/format-1');
const saved = readResults(sample);

function recordOf(id) {
  return readRecord(join(sample, saved.checks.find((check) => check.id === id).attempts.at(-1).record));
}

function judge(check, alter = () => undefined) {
  const record = recordOf(check.id);
  alter(record.facts, record);
  return applyCheck(check, record, () => [record]);
}

describe('on the records of a real run', () => {
  for (const check of checks) {
    if (check.id in mends) {
      it(`${check.id} fails, and passes once the record is mended`, () => {
        expect(judge(check).verdict).to.equal('fail');
        expect(judge(check, mends[check.id])).to.include({ verdict: 'pass' });
      });
      continue;
    }
    it(`${check.id} passes, and fails once the record is broken`, () => {
      const [message, alter] = breaks[check.id];
      expect(judge(check)).to.include({ verdict: 'pass' });
      const broken = judge(check, alter);
      expect(broken.message).to.match(message);
      expect(broken.verdict).to.equal('fail');
    });
  }

  it('a reboot that the node does not confirm proves nothing', () => {
    const unconfirmed = ({ reboot, reboots = [reboot] }) => (reboots[0].bootIds.after = reboots[0].bootIds.before);
    const rebooting = checks.filter(({ id }) => ['reboot', 'reboots'].some((key) => key in recordOf(id).facts));
    expect(rebooting).to.have.length(9);
    for (const check of rebooting) expect(judge(check, unconfirmed).verdict, check.id).to.equal('inconclusive');
  });
});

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
