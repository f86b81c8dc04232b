/** The fixed bugs of the stacks that the nightly job pins. They fail a run or a hunt, and not a night. */
import { readFileSync } from 'node:fs';
import { parse } from 'yaml';
import { z } from 'zod';
import { knownIssueSchema } from '../../helpers/config/schema.js';
import type { Attempt, CheckResult, ClusterFacts, Results } from '../../helpers/history/results.js';
import { knownBugs } from '../../helpers/rules/known/index.js';
import { type Versions, describeFix, isRuntime, versionsOn } from '../../helpers/scenario/known-issues.js';
import type { Check, Scenario } from '../../helpers/scenario/scenario.js';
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

/** The names of the entries whose fix some stack has, and no stack lacks. */
export function staleEntries(accepted: Accepted, scenarios: Scenario[], runs: Results[], hunts: Findings[]): string[] {
  const hunted = hunts.flatMap((each) => each.hunts.flatMap(({ cluster }) => cluster ?? []));
  const checks = scenarios.flatMap((scenario) => scenario.checks);
  return accepted.flatMap((entry) => {
    // A run's `invariant.*` checks find the same signatures as a hunt.
    const clusters =
      'signature' in entry
        ? [...hunted, ...runs.map(({ cluster }) => cluster)]
        : runs.filter((run) => run.checks.some(({ id }) => id === entry.check)).map(({ cluster }) => cluster);
    const fix = fixOf(entry, checks);
    const standings = clusters.flatMap((cluster) =>
      workersOf(cluster).map((node) => standingOf(fix, versionsOn(cluster, node))),
    );
    const isStale = standings.includes('has the fix') && !standings.includes('lacks the fix');
    const name = 'signature' in entry ? entry.signature : entry.check;
    return isStale ? name : [];
  });
}

/** Of the kubelet, unless it names a runtime. */
type UpstreamFix = Pick<Check, 'fixed'> & { runtime?: string };

function fixOf(entry: Accepted[number], checks: Check[]): UpstreamFix {
  const source = 'check' in entry ? entry : knownBugs.find(({ signature }) => signature === entry.signature)?.upstream;
  if (!source || 'fixed' in source) return source ?? {};
  return 'check' in source ? { fixed: checks.find(({ id }) => id === source.check)?.fixed } : {};
}

/** A stack from before a regression, or with another runtime, does not show that a pin has moved past the fix. */
function standingOf(
  { fixed, runtime }: UpstreamFix,
  versions: Versions,
): 'has the fix' | 'lacks the fix' | 'never had the bug' {
  if (runtime !== undefined && !isRuntime(versions.runtime, runtime)) return 'never had the bug';
  const version = runtime === undefined ? versions.kubelet : versions.runtime;
  if (describeFix({ fixed }, version) !== undefined) return 'lacks the fix';
  const predatesFix = fixed && describeFix({ fixed: { ...fixed, since: undefined } }, version) !== undefined;
  return predatesFix ? 'never had the bug' : 'has the fix';
}

/** Where no node was recorded, the cluster's own versions stand in. */
function workersOf({ nodes }: ClusterFacts): (string | undefined)[] {
  return nodes.length > 0 ? nodes.map(({ name }) => name) : [undefined];
}
