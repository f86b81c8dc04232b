import { expect } from 'chai';
import { describe, it } from 'mocha';
import { isWorthRunning, rowOf } from '../../../helpers/commands/prove/outcome.js';
import { planProofs } from '../../../helpers/commands/prove/plan.js';
import { readProofs } from '../../../helpers/config/proofs.js';
import { whyUnavailable } from '../../../helpers/operations/faults/inject.js';
import { proofExitCode } from '../../../helpers/report/proof-table.js';
import { judgeAltered } from '../checks/sample.js';

describe('a proof on a node laid out as kindest/node', () => {
  const claimOf = (id) => planProofs(readProofs(), [id], { named: [] }).claims[0];

  it('is not run for reboot.no-leaks, since a reboot wipes the leases', () => {
    const claim = claimOf('reboot.no-leaks');
    const control = judgeAltered(claim.id, (draft) => {
      for (const { network } of draft.looks('holdings')) network.leases = 'wiped at boot';
    });
    const findings = new Map([[claim.passesIn, { checks: [{ id: claim.id, ...control }], unavailable: new Map() }]]);
    const row = rowOf(claim, findings);
    expect(isWorthRunning(claim, findings)).to.equal(false);
    expect(row).to.include({ under: 'leaked-address', outcome: 'not run' });
    expect(row.message).to.include('wiped at boot');
    expect(proofExitCode([row], [], false)).to.equal(0);
  });

  it('is not run for reboot.graceful-shutdown, since there is no logind', async () => {
    const claim = claimOf('reboot.graceful-shutdown');
    const access = { attempt: async ([program]) => ({ code: program === 'busctl' ? 1 : 0 }) };
    const workers = [{ access, layout: { runtimeSocket: '/run/containerd/containerd.sock' } }];
    const why = await whyUnavailable(claim.failsIn.alterations[0], { workers });
    const row = rowOf(claim, new Map([[claim.failsIn, { checks: [], unavailable: new Map([[claim.under, why]]) }]]));
    expect(row).to.include({ outcome: 'not run', message: 'unordered-shutdown needs logind on the nodes.' });
  });
});
