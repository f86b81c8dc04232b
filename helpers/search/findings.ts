/** The shape of `findings.json`, and how several become one. */
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { group, least, rollup, sum } from 'd3-array';
import { z } from 'zod';
import { knownIssueSchema } from '../config/schema.js';
import { replaceFile } from '../history/results-file.js';
import type { ClusterFacts } from '../history/results.js';
import { Refusal, exitCode } from '../support/exit.js';
import { readVersioned } from './versioned-file.js';

export const statuses = ['new', 'fixed', 'known'] as const;

const count = z.int().min(0);
const findingSchema = z.object({
  rule: z.string(),
  /** It names a folder. */
  signature: z.string().regex(/^[a-z0-9-]+\.[a-z0-9-]+$/),
  status: z.enum(statuses),
  message: z.string(),
  guarantee: z.string(),
  source: z.string(),
  /** What upstream knows, unless it is `new`. */
  upstream: z.object({ reason: z.string(), link: z.string().optional(), check: z.string().optional() }).optional(),
  /** Each release and runtime. */
  foundOn: z.array(z.string()),
  /** In how many pods of the search. */
  seen: count,
  /** How many replays of the replay file showed it, and of how many. */
  reproduced: z.tuple([count, count]),
  size: z.object({ pods: count, containers: count, operations: count }),
  /** Paths from the hunt's folder. */
  replay: z.string(),
  timeline: z.string(),
  draft: z.string(),
});

const findingsSchema = z.object({
  formatVersion: z.literal(1),
  /** One, unless several were merged. */
  hunts: z.array(
    z.looseObject({
      startedAt: z.iso.datetime(),
      seed: count,
      foundOn: z.string(),
      /** From the first round of the search to the end of its last. */
      searchMs: count,
      rounds: count,
      pods: count,
      interrupted: z.boolean(),
      errors: z.array(z.string()),
      peakMemoryMb: count,
      /** With these, `judge` reaches the same statuses. */
      cluster: z.custom<ClusterFacts>((value) => typeof value === 'object').optional(),
      knownIssues: z.array(knownIssueSchema.extend({ expires: z.string().optional() })).optional(),
      /** It played a replay file, and its coverage lists only that file's operations. */
      isReplay: z.boolean().optional(),
      /** Why it judged nothing. A merge writes it, since the sums would hide that. */
      idle: z.string().optional(),
    }),
  ),
  /** By "OPERATION STATE", how often they met. Every pair that could have is listed. */
  coverage: z.record(z.string(), count),
  /** By rule, how often it gave each answer. */
  rules: z.record(z.string(), z.object({ held: count, broken: count, notExercised: count })),
  findings: z.array(findingSchema),
  /** Those that `judge` no longer finds in their records. */
  withdrawn: z.array(findingSchema).optional(),
});

export type Finding = z.output<typeof findingSchema>;
export type Findings = z.output<typeof findingsSchema>;

const mostBytes = 8 * 2 ** 20;

export function folderOfFinding(signature: string): string {
  return `findings/${signature}`;
}

export function refuseIfTaken(folder: string): void {
  if (['findings.json', 'findings'].some((name) => existsSync(join(folder, name))))
    throw new Refusal(`${folder} already holds a hunt. Give --out another folder, or remove that one.`);
}

export function readFindings(folder: string): Findings {
  return readVersioned(join(folder, 'findings.json'), 'file', mostBytes, findingsSchema);
}

export function writeFindings(folder: string, findings: Findings): void {
  replaceFile(join(folder, 'findings.json'), `${JSON.stringify(findings, null, 1)}\n`);
}

export function worstFirst(findings: Finding[]): Finding[] {
  const rank = ({ status }: Finding): number => statuses.indexOf(status);
  return findings.toSorted((a, b) => rank(a) - rank(b) || a.signature.localeCompare(b.signature));
}

/** Of findings with one signature, the one whose files are kept: the worst, then one that recurred, then the smallest. */
export function bestOf<F extends Finding>(alike: F[]): F {
  const rank = ({ status, reproduced: [times], size }: Finding): number =>
    statuses.indexOf(status) * 1e9 + (times > 0 ? 0 : 1e8) + size.pods * 1e4 + size.operations * 100 + size.containers;
  return least(alike, rank) as F;
}

export function merge(all: Findings[]): Findings {
  const alike = group(
    all.flatMap(({ findings }) => findings),
    ({ signature }) => signature,
  );
  const byKey = <T, R>(pick: (findings: Findings) => Record<string, T>, add: (values: T[]) => R): Record<string, R> => {
    const entries = all.flatMap((findings) => Object.entries(pick(findings)));
    return Object.fromEntries(
      rollup(
        entries,
        (same) => add(same.map(([, value]) => value)),
        ([key]) => key,
      ),
    );
  };
  return {
    formatVersion: 1,
    hunts: all.flatMap((each) => each.hunts.map((hunt) => ({ ...hunt, idle: hunt.idle ?? whyIdle(each) }))),
    coverage: byKey(
      ({ coverage }) => coverage,
      (counts) => sum(counts),
    ),
    rules: byKey(
      ({ rules }) => rules,
      (answers) => ({
        held: sum(answers, ({ held }) => held),
        broken: sum(answers, ({ broken }) => broken),
        notExercised: sum(answers, ({ notExercised }) => notExercised),
      }),
    ),
    findings: worstFirst(
      [...alike.values()].map((same) => ({
        ...bestOf(same),
        seen: sum(same, ({ seen }) => seen),
        foundOn: [...new Set(same.flatMap(({ foundOn }) => foundOn))],
      })),
    ),
  };
}

function whyIdle({ coverage, rules }: Findings): string | undefined {
  if (!Object.values(coverage).some(Boolean)) return 'No operation met a pod.';
  // A pod that never starts still goes.
  const judgedLives = sum(['no-late-kill', 'true-status'], (id) => (rules[id]?.held ?? 0) + (rules[id]?.broken ?? 0));
  return judgedLives > 0 ? undefined : "No container's life could be judged.";
}

export function operationsUnmet({ coverage }: Findings): { unmet: string[]; of: number } {
  const byOperation = rollup(
    Object.entries(coverage),
    (pairs) => sum(pairs, ([, met]) => met),
    ([key]) => key.split(' ', 1).join(''),
  );
  return { unmet: [...byOperation].flatMap(([operation, met]) => (met === 0 ? operation : [])), of: byOperation.size };
}

export function rulesUntested({ rules }: Findings): string[] {
  return Object.entries(rules).flatMap(([id, { held, broken }]) => (held + broken === 0 ? id : []));
}

/** Why finding nothing new would mean nothing, a sentence each. Merged hunts may make up for each other's gaps, but none may be idle. */
export function whyUnearned(findings: Findings): string[] {
  const { hunts, rules } = findings;
  const idle = whyIdle(findings);
  if (idle !== undefined && hunts.length === 1) return [idle];
  const { unmet, of } = operationsUnmet(findings);
  const [untested, allRules] = [rulesUntested(findings).length, Object.keys(rules).length];
  const isSearch = hunts.some(({ isReplay }) => !isReplay);
  return [
    ...hunts.flatMap((hunt) => {
      const why = hunt.idle ?? idle;
      return why === undefined ? [] : `The hunt with seed ${hunt.seed}, begun at ${hunt.startedAt}, was idle. ${why}`;
    }),
    ...(2 * unmet.length > of ? [`Only ${of - unmet.length} of ${of} operations met a pod, which is under half.`] : []),
    ...(isSearch && 2 * untested > allRules
      ? [`Only ${allRules - untested} of ${allRules} rules judged a pod, which is under half.`]
      : []),
  ];
}

export function exitCodeOfHunt(findings: Findings): number {
  const { hunts } = findings;
  if (hunts.some(({ interrupted }) => interrupted) && hunts.length === 1) return exitCode.interrupted;
  if (findings.findings.some(({ status }) => status !== 'known')) return exitCode.failed;
  const isTroubled = hunts.some(({ errors, interrupted }) => errors.length > 0 || interrupted);
  return isTroubled || whyUnearned(findings).length > 0 ? exitCode.undecided : exitCode.ok;
}
