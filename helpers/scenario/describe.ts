import { readProofs } from '../config/proofs.js';
import type { Disruption } from '../config/schema.js';
import type { CheckDetails, Need } from './scenario.js';
import type { Selected } from './select.js';

/** An element of `list --json`. */
export interface CheckDescription extends CheckDetails {
  id: string;
  guarantee: string;
  scenario: string;
  needs: Need[];
  disrupts: Disruption[];
  /** Absent for a user's own check. */
  proof?: 'fault' | 'release' | 'record';
  /** The faults and releases under which it fails. */
  provedBy: string[];
  /** Where it is known to be able to pass. Absent for a user's own check. */
  passesOn?: 'cluster' | 'remedy' | 'made-up history';
}

export function describeChecks(selection: Selected[], shipped: (id: string) => boolean): CheckDescription[] {
  const { faults, releases, remedies, passOnMadeUpHistory } = readProofs();
  const passingCase = (id: string): CheckDescription['passesOn'] => {
    if (passOnMadeUpHistory.includes(id)) return 'made-up history';
    return remedies.some(({ mends }) => mends.includes(id)) ? 'remedy' : 'cluster';
  };
  return selection.flatMap(({ scenario: { title, traits }, checks }) =>
    checks.map(({ id, guarantee, basis = 'own', source, consequence, fixed, needsNodeAccess }) => {
      const byFault = faults.filter(({ catches }) => catches.includes(id)).map(({ name }) => name);
      const byRelease = releases.filter(({ catches }) => catches.includes(id)).map(({ version }) => version);
      const strongest = byFault.length > 0 ? 'fault' : byRelease.length > 0 ? 'release' : 'record';
      const { disrupts } = traits;
      const needs: Need[] = needsNodeAccess ? [...traits.needs, 'node-access'] : traits.needs;
      const proof = shipped(id) ? strongest : undefined;
      return {
        id,
        guarantee,
        basis,
        source,
        consequence,
        fixed,
        scenario: title,
        needs,
        disrupts,
        proof,
        provedBy: [...byFault, ...byRelease],
        passesOn: shipped(id) ? passingCase(id) : undefined,
      };
    }),
  );
}
