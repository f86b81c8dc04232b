/** A run in Markdown, for the page of a CI job. */
import { group } from 'd3-array';
import type { RunChanges } from '../flakes/changes.js';
import type { CheckResult, Results } from '../history/results.js';
import { formatChanges } from './changes.js';
import { codeBlock, markdownList, markdownText } from './markdown.js';
import { outcomeOf } from './outcome.js';
import { colorsFor, cut, glyphs, oneLine } from './terminal-text.js';
import {
  costOfBreakdown,
  countVerdicts,
  describeSize,
  having,
  knownMeaning,
  messageWithRate,
  needingAttention,
  partsOfFix,
  releaseOf,
} from './wording.js';

/** GitHub drops a job summary of more than 1 MiB. */
const mostDetailed = 30;
const longestLine = 400;
const longestBlock = 4000;

/** It has an empty line at each end, since it is appended among the summaries of other steps. */
export function formatJobSummary(results: Results, folder: string, changes?: RunChanges): string {
  const { checks, cluster, shard } = results;
  const attention = needingAttention(checks);
  const { tone, word, why } = outcomeOf(results, changes);
  const counts = countVerdicts(checks).map(({ words }) => words);
  const facts = [describeSize(results), ...counts, cluster.runtime, shard && `shard ${shard.index} of ${shard.total}`];
  const skipped = [...group(having(checks, 'skipped'), ({ message }) => message)];
  const blocks = [
    `## ${glyphs[tone]} ${word}: podlife on ${text(releaseOf(results))}`,
    text(why),
    text(costOfBreakdown(results) ?? ''),
    text(facts.filter(Boolean).join(' · ')),
    markdownList(
      attention.map(
        ({ id, verdict, guarantee }) => `${glyphs[verdict]} ${verdict} **${text(id)}**: ${text(guarantee)}`,
      ),
    ),
    ...attention.slice(0, mostDetailed).flatMap(details),
    ...(changes
      ? ['### Against the baseline', block(formatChanges(changes, colorsFor({}, {})).replace(/^.*\n/, ''))]
      : []),
    ...section('Known issues', having(checks, 'known').map(known), text(knownMeaning)),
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
  return items.length > 0 ? [`### ${title}`, lead, markdownList(items)] : [];
}

function link(words: string, url: string): string {
  return /^https?:\/\/[\w./#?=&%~:+-]+$/.test(url) ? `[${text(words)}](${url})` : text(words);
}

function text(words: string): string {
  return markdownText(cut(oneLine(words), longestLine));
}

function block(lines: string): string {
  return codeBlock(cut(lines, longestBlock));
}
