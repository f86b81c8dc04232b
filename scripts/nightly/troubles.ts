/** Why a night is not green, where no check failed and no hunt found anything. */
import { group } from 'd3-array';
import { firstLine } from '../../helpers/report/terminal-text.js';
import { costOfBreakdown, having } from '../../helpers/report/wording.js';
import { exitCodeOf, requiredButSkipped } from '../../helpers/scenario/outcome.js';
import { whyUnearned } from '../../helpers/search/findings.js';
import { exitCode } from '../../helpers/support/exit.js';
import type { JudgedHunt, JudgedRun } from './outcomes.js';

const mostMessages = 5;
const mostChecks = 3;

export function endedEarly(runs: JudgedRun[], hunts: JudgedHunt[]): string[] {
  return [...runs.flatMap(whyRunEnded), ...hunts.flatMap(whyHuntEnded)];
}

export function couldNotTell(runs: JudgedRun[], hunts: JudgedHunt[]): string[] {
  return [
    ...describeInconclusive(runs),
    ...runs.flatMap((run) => doubtsOf(run).map((doubt) => `${run.release}: ${doubt}`)),
    ...hunts.flatMap(({ name, findings }) => (findings ? whyUnearned(findings) : []).map((why) => `${name}: ${why}`)),
  ];
}

export function describeEnding(code: number | undefined): string {
  return code === undefined ? 'it did not run to its end' : `podlife exited ${code}`;
}

function isVerdict(code: number | undefined): boolean {
  return code === exitCode.ok || code === exitCode.failed || code === exitCode.undecided;
}

function whereToLook(folder: string): string {
  return `The job's output has the cause. If the cluster did not start, its logs are in ${folder}/`;
}

function whyRunEnded({ night, release, results, exitCode: code }: JudgedRun): string[] {
  if (!results) return [`${release}: no results; ${describeEnding(code)}. ${whereToLook(`${night}/${release}`)}`];
  if (results.breakdown) return [`${release}: ${results.breakdown.cause} ${costOfBreakdown(results) ?? ''}`];
  if (results.interrupted) return [`${release}: it was interrupted.`];
  return isVerdict(code) ? [] : [`${release}: ${describeEnding(code)}.`];
}

function whyHuntEnded({ night, name, findings, exitCode: code }: JudgedHunt): string[] {
  if (!findings) return [`${name}: no results; ${describeEnding(code)}. ${whereToLook(`${night}/${name}`)}`];
  const errors = new Set(findings.hunts.flatMap((hunt) => hunt.errors.map(firstLine)));
  if (errors.size > 0) return [`${name}: ${[...errors].join(' ')}`];
  if (findings.hunts.some(({ interrupted }) => interrupted)) return [`${name}: it was interrupted.`];
  return isVerdict(code) ? [] : [`${name}: ${describeEnding(code)}.`];
}

/** One cause often costs many checks, so each message is one line, the commonest first. */
function describeInconclusive(runs: JudgedRun[]): string[] {
  const checks = runs.flatMap(({ release, results }) =>
    having(results?.checks ?? [], 'inconclusive')
      .filter(({ lostToBreakdown }) => !lostToBreakdown)
      .map(({ id, message }) => ({ name: `${id} on ${release}`, message: firstLine(message) })),
  );
  const alike = [...group(checks, ({ message }) => message)].sort(([, a], [, b]) => b.length - a.length);
  const lines = alike.slice(0, mostMessages).map(([message, same]) => `${listSome(same)}: ${message}`);
  const rest = alike.slice(mostMessages).flatMap(([, same]) => same);
  return rest.length > 0 ? [...lines, `With other messages: ${listSome(rest)}`] : lines;
}

function listSome(checks: { name: string }[]): string {
  const names = checks.slice(0, mostChecks).map(({ name }) => name);
  return names.join(', ') + (checks.length > mostChecks ? ` and ${checks.length - mostChecks} more` : '');
}

function doubtsOf({ results, exitCode: code }: JudgedRun): string[] {
  if (!results) return [];
  const required = requiredButSkipped(results);
  const ranNothing = results.checks.every(({ verdict }) => verdict === 'skipped');
  const isUnexplained = isVerdict(code) && code !== exitCode.ok && exitCodeOf(results) === exitCode.ok;
  return [
    ...new Set(results.errors.map(firstLine)),
    ...(required.length > 0 ? [`required, but skipped: ${required.join(', ')}`] : []),
    ...(ranNothing ? ['no check ran.'] : []),
    ...(isUnexplained ? [`${describeEnding(code)}, though no check failed. The job's output has the cause.`] : []),
  ];
}
