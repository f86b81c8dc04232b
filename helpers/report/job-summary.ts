/** A run in Markdown, for the page of a CI job. */
import { group } from 'd3-array';
import type { RunChanges } from '../flakes/changes.js';
import type { CheckResult, Results, Verdict } from '../history/results.js';
import { formatChanges } from './changes.js';
import { codeBlock, markdownText } from './markdown.js';
import { outcomeOf } from './outcome.js';
import { colorsFor, glyphs, plainText } from './terminal-text.js';
import {
  costOfBreakdown,
  countVerdicts,
  formatElapsed,
  knownMeaning,
  messageWithRate,
  needingAttention,
  partsOfFix,
  plural,
  releaseOf,
  worstFirst,
} from './wording.js';

/** GitHub drops a job summary of more than 1 MiB. */
const [mostDetailed, mostListed, longestLine, longestBlock] = [30, 100, 400, 4000];

/** It has an empty line at each end, since it is appended among the summaries of other steps. */
export function formatJobSummary(results: Results, folder: string, changes?: RunChanges): string {
  const { checks, cluster, durationMs, shard } = results;
  const having = (...wanted: Verdict[]): CheckResult[] =>
    worstFirst(checks).filter(({ verdict }) => wanted.includes(verdict));
  const attention = needingAttention(checks);
  const { tone, word, why } = outcomeOf(results, changes);
  const counts = countVerdicts(checks).map(({ verdict, count }) => `${count} ${verdict}`);
  const facts = [
    `${plural(checks.length, 'check')} in ${formatElapsed(durationMs)}`,
    ...counts,
    cluster.runtime,
    shard && `shard ${shard.index} of ${shard.total}`,
  ];
  const skipped = [...group(having('skipped'), ({ message }) => message)];
  const blocks = [
    `## ${glyphs[tone]} ${word}: podlife on ${text(releaseOf(results))}`,
    text(why),
    text(costOfBreakdown(results) ?? ''),
    text(facts.filter(Boolean).join(' · ')),
    list(
      attention.map(
        ({ id, verdict, guarantee }) => `${glyphs[verdict]} ${verdict} **${text(id)}**: ${text(guarantee)}`,
      ),
    ),
    ...attention.slice(0, mostDetailed).flatMap(details),
    ...(changes
      ? ['### Against the baseline', block(formatChanges(changes, colorsFor({}, {})).replace(/^.*\n/, ''))]
      : []),
    ...section('Known issues', having('known').map(known), text(knownMeaning)),
    ...section(
      'Skipped',
      skipped.map(([reason, alike]) => `${text(alike.map(({ id }) => id).join(', '))}: ${text(reason)}`),
    ),
    ...section(
      'Not checked',
      checks.flatMap(({ id, notChecked = [] }) => notChecked.map((part) => text(`${id}: ${part}`))),
    ),
    ...section('Errors in podlife itself', results.errors.map(text)),
    ...section('Unhealthy before the run', results.unhealthyBefore.map(text)),
    ...section('Notes', results.notes.map(text)),
    `The timelines are in report.html, in ${text(folder)}.`,
  ];
  return `\n${blocks.filter(Boolean).join('\n\n')}\n\n`;
}

function details(check: CheckResult): string[] {
  const { id, verdict, consequence = '', fixedIn = '', again } = check;
  const { lead, fix } = partsOfFix(fixedIn);
  return [
    `### ${glyphs[verdict]} ${text(id)}`,
    block(messageWithRate(check)),
    verdict === 'inconclusive' ? '' : text(consequence),
    `${text(lead)}${fix ? ` ${link(fix.name, fix.url)}` : ''}`,
    again ? codeBlock(again, 'sh') : '',
  ];
}

function known({ id, message, knownIssue }: CheckResult): string {
  const { reason = message, link: url } = knownIssue ?? {};
  return `**${text(id)}**: ${text(reason)}${url ? ` ${link(url, url)}` : ''}`;
}

function section(title: string, items: string[], lead = ''): string[] {
  return items.length > 0 ? [`### ${title}`, lead, list(items)] : [];
}

function list(items: string[]): string {
  const more = items.length > mostListed ? [`and ${items.length - mostListed} more`] : [];
  return [...items.slice(0, mostListed), ...more].map((item) => `- ${item}`).join('\n');
}

function link(words: string, url: string): string {
  return /^https?:\/\/[\w./#?=&%~:+-]+$/.test(url) ? `[${text(words)}](${url})` : text(words);
}

function text(words: string): string {
  return markdownText(cut(plainText(words).replace(/\s+/g, ' ').trim(), longestLine));
}

function block(lines: string): string {
  return codeBlock(cut(lines, longestBlock));
}

function cut(words: string, most: number): string {
  return words.length > most ? `${words.slice(0, most)}…` : words;
}
