// A real ten-minute hunt on a 1.36.3 kubelet. CONTRIBUTING.md says how it was made.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { judgeHuntAgain } from '../../../helpers/hunt/judge-again.js';
import { readFindings, writeFindings } from '../../../helpers/search/findings.js';
import { readReplay } from '../../../helpers/search/replay-file.js';
import { podlife } from '../../support/cli.js';
import { catalogue } from '../rules/judging.js';
import { copyOf } from '../run/samples.js';

const copy = () => copyOf('hunt-kubelet-1.36.3');
const signaturesOf = (findings) => findings.map(({ signature }) => signature);
const intended = ['no-early-kill.static-pod-after-kubelet-restart', 'steady-status.exit-forgotten-in-back-off'];

describe('a hunt that is judged again', () => {
  it('keeps its real findings, withdraws what upstream intends, and loses nothing', async () => {
    const folder = copy();
    const saved = signaturesOf(readFindings(folder).findings);
    const { exitCode, all } = await podlife(['judge', folder]);
    expect(exitCode, all).to.equal(0);
    expect(all).to.contain('6 findings: 6 known');
    const { findings, withdrawn } = readFindings(folder);
    expect(signaturesOf(withdrawn)).to.have.members(intended);
    expect(signaturesOf([...findings, ...withdrawn])).to.have.members(saved);
    expect(judgeHuntAgain(folder, catalogue).findings).to.deep.include({ findings, withdrawn });
  });

  it('files a breach that the hunt missed, with a replay file', () => {
    const [folder, missed] = [copy(), 'one-life.static-versions-after-kubelet-restart'];
    const saved = readFindings(folder);
    writeFindings(folder, { ...saved, findings: saved.findings.filter(({ signature }) => signature !== missed) });
    const found = judgeHuntAgain(folder, catalogue).findings.findings.find(({ signature }) => signature === missed);
    expect(readReplay(join(folder, found.replay)).pods).to.have.length(16);
    expect(existsSync(join(folder, found.timeline))).to.equal(true);
  });

  it('leaves a finding as it is if its record is cut short', () => {
    const folder = copy();
    const record = join(folder, 'findings', intended[1], 'record.jsonl');
    writeFileSync(record, readFileSync(record).subarray(0, 5000));
    const { findings, notes } = judgeHuntAgain(folder, catalogue);
    expect(signaturesOf(findings.findings)).to.include(intended[1]);
    expect(notes.join('\n')).to.contain(`${record} was not judged again`);
  });
});
