/** The flaws of a user's workloads as SARIF 2.1.0, which code hosts show on a pull request. */
import { createHash } from 'node:crypto';
import { isAbsolute, relative, resolve, sep } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { Location, Log, ReportingDescriptor, Result } from 'sarif';
import type { SourceLine } from '../history/application.js';
import type { CheckResult, Results } from '../history/results.js';
import { exitCodeOf } from '../scenario/outcome.js';
import { exitCode } from '../support/exit.js';
import { type ShownFlaw, adviceLines, flawsOf, checkNameOf, workloadRows } from './flaws.js';
import { plainText } from './terminal-text.js';

/** Paths are given from `root`, which a code host takes for the top of the repository. */
export function formatSarif(results: Results, root = process.cwd()): string {
  const checks = workloadRows(results).flatMap((row) => [...row.checks.values()]);
  const rules = new Map(checks.map((check) => [checkNameOf(check), ruleOf(check)]));
  const undecided = checks.filter(({ verdict }) => verdict === 'inconclusive');
  const invocation = {
    // A host closes the alerts that a successful run no longer has.
    executionSuccessful:
      undecided.length === 0 && [exitCode.ok, exitCode.failed].some((code) => code === exitCodeOf(results)),
    toolExecutionNotifications: undecided.map(({ id, message }) => ({
      level: 'warning' as const,
      message: { text: asText(`${id}: ${message}`) },
    })),
  };
  const log: Log = {
    $schema: 'https://json.schemastore.org/sarif-2.1.0.json',
    version: '2.1.0',
    runs: [
      {
        tool: { driver: { name: 'podlife', version: results.podlifeVersion, rules: [...rules.values()] } },
        invocations: [invocation],
        results: flawsOf(results).map((flaw) => resultOf(flaw, root)),
      },
    ],
  };
  return `${JSON.stringify(log, null, 1)}\n`;
}

function ruleOf(check: CheckResult): ReportingDescriptor {
  const text = asText(check.guarantee);
  return { id: checkNameOf(check), shortDescription: { text }, fullDescription: { text }, help: { text } };
}

function resultOf(
  { workload, checks: [check], seen, cause, change, source, isWarning }: ShownFlaw,
  root: string,
): Result {
  const lines = [`${workload.title}: ${seen}`, ...adviceLines({ cause, change }, isWarning ? 'Risk' : 'Likely cause')];
  const isAccepted = !isWarning && check.verdict === 'known';
  const identity = JSON.stringify([workload.id, checkNameOf(check), source?.template, change]);
  return {
    ruleId: checkNameOf(check),
    level: isWarning ? 'warning' : isAccepted ? 'note' : 'error',
    message: { text: asText(lines.join('\n')) },
    locations: [{ ...locationOf(source, root), logicalLocations: [{ name: workload.title, kind: 'resource' }] }],
    partialFingerprints: { 'podlife/v1': createHash('sha256').update(identity).digest('hex') },
    ...(isAccepted && { suppressions: [{ kind: 'external', justification: check.knownIssue?.reason }] }),
  };
}

/** A line of what Helm rendered says nothing of its template's. */
function locationOf(source: SourceLine | undefined, root: string): Location {
  if (!source) return {};
  const { file, line, template } = source;
  const [path, startLine] = template && file === 'standard input' ? [template, 1] : [file, line];
  const fromRoot = relative(root, resolve(root, path));
  const isOutside = fromRoot.split(sep)[0] === '..' || isAbsolute(fromRoot);
  const uri = isOutside
    ? pathToFileURL(resolve(root, path)).href
    : fromRoot.split(sep).map(encodeURIComponent).join('/');
  return { physicalLocation: { artifactLocation: { uri }, region: { startLine } } };
}

/** In a SARIF message, braces mark a placeholder and brackets a link. */
function asText(text: string): string {
  return plainText(text)
    .replace(/[[\]\\]/g, '\\$&')
    .replace(/[{}]/g, '$&$&');
}
