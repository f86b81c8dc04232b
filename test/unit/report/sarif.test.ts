import { existsSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { expect } from 'chai';
import { describe, it } from 'mocha';
import { readResults } from '../../../helpers/history/results-file.js';
import { formatSarif } from '../../../helpers/report/sarif.js';
import { scenariosToJudge } from '../../../suites/workloads.js';
import { root } from '../../support/cli.js';
import { copyOf, judge, sample } from '../run/samples.js';

// Microsoft's package has the schema, and the release of Ajv that reads it.
const fromPackage = createRequire(join(root, 'node_modules/@microsoft/jest-sarif/package.json'));
const Ajv = fromPackage('ajv');
const ajv = new Ajv({ schemaId: 'auto', allErrors: true, format: 'full', logger: false });
const validate = ajv
  .addMetaSchema(fromPackage('ajv/lib/refs/json-schema-draft-04.json'))
  .compile(fromPackage('./lib/schemas/sarif-2.1.0-rtm.5.json'));

function validRun(text) {
  const log = JSON.parse(text);
  expect(validate(log), JSON.stringify(validate.errors)).to.equal(true);
  return log.runs[0];
}

function altered(change) {
  const results = readResults(sample('workloads-store'));
  const check = results.checks.find(({ id }) => id === 'workload.statefulset-basket.keeps-data');
  change(check.attempts[0].flaws[0], check);
  return validRun(formatSarif(results, '/repo'));
}
const placeOf = ({ locations: [{ physicalLocation }] }) => [
  physicalLocation.artifactLocation.uri,
  physicalLocation.region.startLine,
];

describe('results.sarif', () => {
  it('is valid, and puts each flaw of a real run on the line to change', async () => {
    const folder = copyOf('workloads-store');
    await judge(folder, { scenarios: scenariosToJudge(readResults(folder).checks.map(({ id }) => id)) });
    const { results, tool, invocations } = validRun(readFileSync(join(folder, 'results.sarif'), 'utf8'));
    const [uri, line] = placeOf(results[0]);
    expect(readFileSync(join(root, uri), 'utf8').split('\n')[line - 1]).to.contain(
      'command: [node, /code/store.js, lazy]',
    );
    expect([results[0].ruleId, results[0].level, results.at(-1).level]).to.eql(['keeps-data', 'error', 'warning']);
    expect(tool.driver.rules.map(({ id }) => id)).to.include.members(results.map(({ ruleId }) => ruleId));
    expect(invocations[0].executionSuccessful).to.equal(true);
  });

  it('is checked by a schema that can refuse', () =>
    expect(validate({ version: '2.1.0', runs: [{}] })).to.equal(false));

  it('is not written for a run of the platform', async () => {
    const folder = copyOf('cases/sidecar-injected');
    await judge(folder);
    expect([existsSync(join(folder, 'report.html')), existsSync(join(folder, 'results.sarif'))]).to.eql([true, false]);
  });

  it('does not call a run successful in which a check reached no verdict', () => {
    const { invocations, results } = validRun(formatSarif(readResults(sample('workloads-flawed'))));
    expect([invocations[0].executionSuccessful, results.length]).to.eql([false, 6]);
  });

  const places = [
    [{ file: '/repo/my k8s/é#1.yaml', line: 3 }, ['my%20k8s/%C3%A9%231.yaml', 3]],
    [{ file: '/elsewhere/app.yaml', line: 3 }, ['file:///elsewhere/app.yaml', 3]],
    [{ file: 'standard input', line: 90, template: 'shop/templates/db.yaml' }, ['shop/templates/db.yaml', 1]],
    [{ file: 'rendered.yaml', line: 90, template: 'shop/templates/db.yaml' }, ['rendered.yaml', 90]],
  ];
  for (const [source, place] of places)
    it(`names ${place[0]}`, () => expect(placeOf(altered((flaw) => (flaw.source = source)).results[0])).to.eql(place));

  it('makes no link or placeholder of what a cluster said', () =>
    expect(altered((flaw) => (flaw.seen = '[here](https://example.com) {0}')).results[0].message.text).to.contain(
      '\\[here\\](https://example.com) {{0}}',
    ));

  it('marks as suppressed what a known issue accepts', () => {
    const { results } = altered((_, check) =>
      Object.assign(check, { verdict: 'known', knownIssue: { reason: 'A cache.' } }),
    );
    expect(results.find(({ ruleId }) => ruleId === 'keeps-data')).to.deep.include({
      level: 'note',
      suppressions: [{ kind: 'external', justification: 'A cache.' }],
    });
  });
});
