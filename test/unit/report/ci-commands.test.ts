import { PassThrough } from 'node:stream';
import { join } from 'node:path';
import { expect } from 'chai';
import fc from 'fast-check';
import { describe, it } from 'mocha';
import { compareRuns } from '../../../helpers/flakes/changes.js';
import { History } from '../../../helpers/flakes/history.js';
import { runOfResults } from '../../../helpers/flakes/run.js';
import { summarise } from '../../../helpers/flakes/summary.js';
import { verdicts } from '../../../helpers/history/results.js';
import { formatChanges } from '../../../helpers/report/changes.js';
import { formatDashboard, formatJson, formatTable } from '../../../helpers/report/flakes/index.js';
import { formatJUnit } from '../../../helpers/report/junit.js';
import { createProgress } from '../../../helpers/report/progress.js';
import { formatRunPage } from '../../../helpers/report/run-page.js';
import { formatSummary } from '../../../helpers/report/summary.js';
import { colorsFor, defuseCiCommands, defuseJson, printable } from '../../../helpers/report/terminal-text.js';
import { ciCommandsIn, commandText } from '../../support/ci-commands.js';
import { podlife, temporaryFolder } from '../../support/cli.js';
import { check, results } from './builders.js';

const pieces = ['::', ':', '##', '#', '[', ']', 'vso', 'teamcity', 'error', '::error::', '##[', '##vso[', '\\', '"'];
const gaps = ['\n', '\r', ' ', '\t', '\u00a0', '\x85', '\u2028', '\u200b', '\ufeff', '\u202e', '\0', '\x1b[31m'];
const awkward = fc.string({ unit: fc.constantFrom(...pieces, ...gaps), maxLength: 14, size: 'max' });

function runSaying(text: string) {
  const checks = verdicts.map((verdict) =>
    check(`a.${verdict}`, { verdict, message: text, notChecked: [text] }, { node: text }),
  );
  return results(checks, { notes: [text], errors: [text], unhealthyBefore: [text] });
}

function ratesOf(text: string) {
  const history = new History();
  history.add(runOfResults(results([check(text, { verdict: 'fail', message: text })]), text));
  history.notes.push(text);
  return summarise(history);
}

describe("text that looks like a CI runner's command", () => {
  it('gains a backslash, and stays readable', () => {
    expect(printable(commandText).split('\n')).to.eql([
      'x ##\\[error]a ##vso\\[task.complete]b ##teamcity\\[buildStop]',
      '\\::error::c',
      ' \t\\::add-mask::d',
    ]);
  });

  it('is left alone where no runner acts on it', () => {
    const text = 'via fe80::1 and ::1, std::vector, a ::error::b\n## Heading [1], #[derive]\n\x1b[31m: red\x1b[39m';
    expect(defuseCiCommands(text)).to.equal(text);
  });

  it('never survives, loses nothing, and is defused only once', () => {
    const property = fc.property(awkward, (text) => {
      const defused = defuseCiCommands(text);
      expect([...ciCommandsIn(defused), ...ciCommandsIn(printable(text))]).to.eql([]);
      expect(defused.replaceAll('\\', '')).to.equal(text.replaceAll('\\', ''));
      expect(defuseCiCommands(defused)).to.equal(defused);
    });
    fc.assert(property, { seed: 9, numRuns: 5000 });
  });

  it('is escaped in printed JSON, which parses to the same value', () => {
    const property = fc.property(awkward, (text) => {
      const json = defuseJson(JSON.stringify({ [text]: [text] }, null, 1));
      expect(ciCommandsIn(json)).to.eql([]);
      expect(JSON.parse(json)).to.eql({ [text]: [text] });
    });
    fc.assert(property, { seed: 9, numRuns: 2000 });
  });

  it('is in no summary, list of changes, table of rates or progress, with or without colour', async () => {
    const property = fc.asyncProperty(awkward, fc.constantFrom('0', '1'), async (text, FORCE_COLOR) => {
      const colors = colorsFor({}, { FORCE_COLOR });
      const run = runSaying(text);
      const baseline = results(run.checks.map(({ id }) => check(id)));
      const stream = new PassThrough();
      const progress = createProgress(stream, new PassThrough(), { FORCE_COLOR });
      progress.say(text);
      progress.running([text], 0, 1);
      for (const each of run.checks) progress.checked(each);
      await progress.step(text, () => progress.confirm(text, text));
      const printed = [
        formatSummary(run, text, colors),
        formatChanges(compareRuns([baseline], run), colors),
        formatTable(ratesOf(text), colors),
        formatJson(ratesOf(text)),
        String(stream.read()),
      ];
      expect(printed.flatMap(ciCommandsIn)).to.eql([]);
    });
    await fc.assert(property, { seed: 9, numRuns: 200, examples: [[commandText, '0']] });
  });

  it('is not in an error message', async () => {
    const { exitCode, all } = await podlife(['flakes', join(temporaryFolder(), commandText)]);
    expect(exitCode).to.equal(2);
    expect(all).to.include('\\::error::c');
    expect(ciCommandsIn(all)).to.eql([]);
  });

  it('stays as it is in files', () => {
    const text = '::error::a ##[error]b';
    const run = runSaying(text);
    for (const file of [formatJUnit(run), formatRunPage(run, () => undefined), formatDashboard(ratesOf(text))]) {
      expect(file).to.include(text).and.not.include('##\\[');
    }
  });
});
