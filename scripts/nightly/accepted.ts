/** The fixed bugs of the stacks that the nightly job pins. They fail a run or a hunt, and not a night. */
import { readFileSync } from 'node:fs';
import { parse } from 'yaml';
import { z } from 'zod';
import { knownIssueSchema } from '../../helpers/config/schema.js';
import type { Attempt, CheckResult, ClusterFacts, Results } from '../../helpers/history/results.js';
import { knownBugs } from '../../helpers/rules/known/index.js';
import { describeFix, versionsOn } from '../../helpers/scenario/known-issues.js';
import { Recogniser } from '../../helpers/scenario/recognise.js';
import type { Scenario } from '../../helpers/scenario/scenario.js';
import type { Finding, Findings } from '../../helpers/search/findings.js';
import { Refusal, messageOf } from '../../helpers/support/exit.js';

export const acceptedFile = 'manifests/nightly-accepted.yaml';

const { check, symptom, reason } = knownIssueSchema.shape;
const acceptedSchema = z.array(
  z.union([z.strictObject({ signature: z.string(), reason }), z.strictObject({ check, symptom, reason })]),
);
export type Accepted = z.output<typeof acceptedSchema>;

export function readAccepted(): Accepted {
  try {
    const text = readFileSync(new URL(import.meta.resolve(`#${acceptedFile}`)), 'utf8');
    return acceptedSchema.parse(parse(text) ?? []);
  } catch (error) {
    throw new Refusal(
      `Cannot read ${acceptedFile}: ${error instanceof z.ZodError ? z.prettifyError(error) : messageOf(error)}`,
    );
  }
}

export function acceptsFinding(
  accepted: Accepted,
  { signature, status }: Pick<Finding, 'signature' | 'status'>,
): boolean {
  return status === 'fixed' && accepted.some((entry) => 'signature' in entry && entry.signature === signature);
}

export function acceptsFailure(accepted: Accepted, { judging }: Results, result: CheckResult): boolean {
  const failures = result.attempts.filter(({ verdict }) => verdict === 'fail');
  if (judging.strict || result.fixedIn === undefined || failures.length === 0) return false;
  const entries = accepted.flatMap((entry) => ('check' in entry && entry.check === result.id ? entry : []));
  const isAccepted = ({ message, podBreaches }: Attempt): boolean =>
    podBreaches?.every((breach) => breach.status === 'known' || acceptsFinding(accepted, breach)) === true ||
    entries.some((entry) => new RegExp(entry.symptom).test(message));
  return failures.every(isAccepted);
}

/** The names of the entries that were put to the test, and that no stack lacks the fix for. */
export function staleEntries(accepted: Accepted, scenarios: Scenario[], runs: Results[], hunts: Findings[]): string[] {
  const hunted = hunts.flatMap((each) => each.hunts.flatMap(({ cluster }) => cluster ?? []));
  const checks = scenarios.flatMap((scenario) => scenario.checks);
  const lacksFixOfFinding = (cluster: ClusterFacts, signature: string): boolean => {
    const recogniser = new Recogniser(scenarios, { cluster, startedAt: '', judging: { knownIssues: [] } });
    const bug = knownBugs.find((each) => each.signature === signature);
    return workersOf(cluster).some((node) => recogniser.statusOf(bug, versionsOn(cluster, node)).status === 'fixed');
  };
  const lacksFixOfCheck = (cluster: ClusterFacts, id: string): boolean => {
    const { fixed } = checks.find((each) => each.id === id) ?? {};
    return workersOf(cluster).some((node) => describeFix({ fixed }, versionsOn(cluster, node).kubelet));
  };
  return accepted.flatMap((entry) => {
    const name = 'signature' in entry ? entry.signature : entry.check;
    const needs =
      'signature' in entry
        ? hunted.map((cluster) => lacksFixOfFinding(cluster, name))
        : runs
            .filter((run) => run.checks.some(({ id }) => id === name))
            .map(({ cluster }) => lacksFixOfCheck(cluster, name));
    return needs.length > 0 && !needs.includes(true) ? name : [];
  });
}

/** Where no node was recorded, the cluster's own versions stand in. */
function workersOf({ nodes }: ClusterFacts): (string | undefined)[] {
  return nodes.length > 0 ? nodes.map(({ name }) => name) : [undefined];
}
