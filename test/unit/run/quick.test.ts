import { expect } from 'chai';
import { describe, it } from 'mocha';
import { readProofs } from '../../../helpers/config/proofs.js';
import { describeLeftOut } from '../../../helpers/report/wording.js';
import { idsOf } from '../../../helpers/scenario/select.js';

// Awaited, or mocha would load this file as CommonJS, which lacks import.meta.resolve.
const { prepareRun } = await import('../../../suites/request.js');

describe('--quick', () => {
  it("has a check that catches each incident's fault", async () => {
    const ids = idsOf((await prepareRun({ quick: true })).selection).filter((id) => !id.startsWith('invariant.'));
    const incidents = readProofs().faults.filter(({ incident }) => incident);
    expect(incidents).to.have.length(5);
    for (const { name, catches } of incidents) expect(ids, name).to.include.oneOf(catches);
  });

  it('keeps every invariant, and names each check that it leaves out', async () => {
    const { selection, scenarios, leftOut } = await prepareRun({ quick: true });
    expect([...idsOf(selection), ...leftOut]).to.have.members(idsOf(scenarios));
    expect(leftOut.filter((id) => id.startsWith('invariant.'))).to.eql([]);
    expect((await prepareRun({})).leftOut).to.equal(undefined);
  });

  it('is added to by --only, and taken from by --skip', async () => {
    const { selection, leftOut } = await prepareRun({ quick: true, only: ['status.pod-ip'], skip: ['static.*'] });
    expect(idsOf(selection)).to.include.members(['status.pod-ip', 'startup.delete-race']);
    expect(leftOut).to.include('static.remove-grace');
  });

  it('is refused with --workload', async () => {
    const refusal = await prepareRun({ quick: true, workload: ['examples/shop'] }).catch((error) => error);
    expect(refusal.message).to.contain('Give one of them');
  });

  it('says by area what it left out', () => {
    expect(describeLeftOut(['static.a', 'volume.b', 'static.c'])[0]).to.contain('3 checks: 2 of static, 1 of volume.');
    expect(describeLeftOut(undefined)).to.eql([]);
  });
});
