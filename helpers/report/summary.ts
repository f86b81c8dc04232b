import { join } from 'node:path';
import { group } from 'd3-array';
import type { CheckResult, Results } from '../history/results.js';
import { describeSource } from '../rules/application/advice.js';
import { type ShownFlaw, adviceLines, flawsOf } from './flaws.js';
import { outcomeOf } from './outcome.js';
import { type Colors, colorsFor, defuseCiCommands, firstLine, glyphs, paint, plainText } from './terminal-text.js';
import {
  costOfBreakdown,
  countVerdicts,
  describeSize,
  explanation,
  having,
  interruptedNotice,
  needingAttention,
  notCheckedLines,
  plural,
  releaseOf,
  representativeAttempt,
} from './wording.js';

/** What ends a run on the terminal. It has no final line feed. */
export function formatSummary(results: Results, folder: string, colors: Colors = colorsFor()): string {
  const { checks } = results;
  const skippedByReason = group(having(checks, 'skipped'), ({ message }) => message);
  const paragraphs = [
    breakdown(results, colors),
    ...needingAttention(checks).map((check) => [heading(check, results, colors), ...details(check, folder)]),
    ...flawsOf(results).flatMap((flaw) => (flaw.isWarning ? [warning(flaw, colors)] : [])),
    having(checks, 'known').flatMap((check) => known(check, colors)),
    [...skippedByReason].flatMap(([reason, alike]) => skipped(reason, alike, colors)),
    partlyChecked(having(checks, 'pass'), colors),
    list('Unhealthy before the run, and not counted against any check:', results.unhealthyBefore),
    list('Notes:', results.notes),
    list(colors.red('Errors in podlife itself:'), results.errors),
    results.watch ? describeWatch(results) : [],
    results.interrupted ? [colors.yellow(interruptedNotice)] : [],
    [counts(results, colors), `Report: ${plainText(join(folder, 'report.html'))}`],
  ];
  const texts = paragraphs.filter((lines) => lines.length > 0).map((lines) => lines.join('\n'));
  return defuseCiCommands(texts.join('\n\n'));
}

function describeWatch(results: Results): string[] {
  const { pods = 0, nodes = [], workloads = [] } = results.watch ?? {};
  const { word, why } = outcomeOf(results);
  const seen = `Watched ${plural(pods, 'pod')}: ${plural(nodes.length, 'node')} changed, and ${plural(workloads.length, 'workload')} touched.`;
  return word === 'Undecided' ? [seen, firstLine(why)] : [seen];
}

function breakdown(results: Results, colors: Colors): string[] {
  if (!results.breakdown) return [];
  const title = `${glyphs.inconclusive} The run was ended early. ${firstLine(results.breakdown.cause)}`;
  return [colors.bold(paint(colors, 'inconclusive', title)), indent(costOfBreakdown(results) ?? '')];
}

function heading(check: CheckResult, results: Results, colors: Colors): string {
  const { verdict, id } = check;
  const node = representativeAttempt(check)?.node;
  const title = colors.bold(paint(colors, verdict, `${glyphs[verdict]} ${firstLine(id)}`));
  const place = `on ${node ? `${node}, ` : ''}${releaseOf(results, node)}`;
  return `${title}   ${verdict === 'fail' ? '' : `${verdict} `}${firstLine(place)}`;
}

function details(check: CheckResult, folder: string): string[] {
  const { evidence, draft } = representativeAttempt(check) ?? {};
  const lines = [...explanation(check), ...notCheckedLines(check)];
  if (evidence) lines.push(`Evidence: ${join(folder, evidence)}`);
  if (draft) lines.push(`Draft of a report: ${join(folder, draft)}`);
  if (check.again) lines.push(`Again: ${check.again}`);
  return lines.map((line) => indent(line));
}

function warning({ checks: [{ id }], seen, cause, change, source }: ShownFlaw, colors: Colors): string[] {
  const lines = [seen, ...adviceLines({ cause, change }, 'Risk'), source && `Where: ${describeSource(source)}`];
  return [`${colors.yellow(`! ${firstLine(id)}`)}   warning`, ...lines.flatMap((line) => (line ? indent(line) : []))];
}

function known(check: CheckResult, colors: Colors): string[] {
  const { id, message, knownIssue } = check;
  const title = paint(colors, 'known', `${glyphs.known} ${firstLine(id)}`);
  const line = `${title}   known: ${firstLine(knownIssue?.reason ?? message)}`;
  const more = [...(knownIssue?.link ? [knownIssue.link] : []), ...notCheckedLines(check)];
  return [line, ...more.map((text) => indent(text))];
}

function skipped(reason: string, checks: CheckResult[], colors: Colors): string[] {
  const title = paint(colors, 'skipped', `${glyphs.skipped} ${checks.length} skipped:`);
  const ids = colors.dim(indent(checks.map(({ id }) => id).join(', ')));
  return [`${title} ${indent(reason).trimStart()}`, ids, ...partsNotChecked(checks)];
}

function partlyChecked(passes: CheckResult[], colors: Colors): string[] {
  const { length } = passes.filter(({ notChecked }) => notChecked?.length);
  if (length === 0) return [];
  return [paint(colors, 'pass', `${glyphs.pass} ${length} passed with parts not checked:`), ...partsNotChecked(passes)];
}

function partsNotChecked(checks: CheckResult[]): string[] {
  const parts = checks.flatMap(({ id, notChecked = [] }) => notChecked.map((part) => ({ id, part })));
  return [...group(parts, ({ part }) => part)].map(([part, alike]) => {
    const others = alike.length > 1 ? ` and ${alike.length - 1} more` : '';
    return bullet(`${alike[0]?.id ?? ''}${others}: ${part}`);
  });
}

function list(title: string, items: string[]): string[] {
  return items.length === 0 ? [] : [title, ...items.map(bullet)];
}

function bullet(item: string): string {
  return `  - ${indent(item, '    ').trimStart()}`;
}

function counts(results: Results, colors: Colors): string {
  const parts = countVerdicts(results.checks).map(({ verdict, words }) => paint(colors, verdict, words));
  return parts.length > 0 ? `${describeSize(results)}: ${parts.join(', ')}` : describeSize(results);
}

function indent(text: string, margin = '  '): string {
  return plainText(text)
    .trimEnd()
    .replace(/^(?=.)/gm, margin);
}
