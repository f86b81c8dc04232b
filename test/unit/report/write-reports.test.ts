import { mkdtempSync, readFileSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect } from 'chai';
import { afterEach, beforeEach, describe, it } from 'mocha';
import { readResults } from '../../../helpers/history/results-file.js';
import { writeReports } from '../../../helpers/report/write-reports.js';
import { RunFolder } from '../../../helpers/run/run-folder.js';
import { check, overlapFailure, overlapRecord, results } from './builders.js';

describe('writing the reports', () => {
  let folder: string;
  const read = (name: string) => readFileSync(join(folder, name), 'utf8');
  beforeEach(() => (folder = mkdtempSync(join(tmpdir(), 'podlife-reports-'))));
  afterEach(() => rmSync(folder, { recursive: true }));

  it('writes four files, with timelines from the saved records', () => {
    const begin = { ...overlapRecord.begin, scenario: 'static/replace' };
    const write = new RunFolder(folder).recordWriter(begin);
    write(JSON.stringify({ type: 'begin', ...begin }));
    for (const life of overlapRecord.lives) write(JSON.stringify({ type: 'life', overloads: [], ...life }));
    writeReports(folder, results([overlapFailure]));
    expect(readdirSync(folder)).to.have.members([
      'records',
      'results.json',
      'junit.xml',
      'metrics.prom',
      'report.html',
    ]);
    expect(readResults(folder)).to.eql(results([overlapFailure]));
    expect(read('junit.xml')).to.include('<failure');
    expect(read('report.html')).to.include('overlap 15.4 s');
  });

  it('notes a record that is missing, cut short, misshapen or empty', () => {
    const begin = JSON.stringify({ type: 'begin', ...overlapRecord.begin });
    writeFileSync(join(folder, 'cut'), `${begin}\n{"type":"li`);
    writeFileSync(join(folder, 'odd'), `${begin}\n{"type":"event","lane":"a","kind":"note"}`);
    writeFileSync(join(folder, 'empty'), begin);
    writeReports(
      folder,
      results(['lost', 'cut', 'odd', 'empty'].map((record) => check(`a.${record}`, {}, { record }))),
    );
    expect(read('report.html'))
      .to.include('record lost is missing')
      .and.match(/record cut is unreadable.*line 2/)
      .and.match(/record odd is unreadable.*line 2 has the wrong shape/)
      .and.include('record empty holds no events');
  });

  it('reports a run that was interrupted before any check', () => {
    writeReports(folder, results([], { interrupted: true, errors: ['A crash.'] }));
    expect(read('report.html')).to.include('interrupted').and.include('A crash.');
  });
});
