/** What a hunt says: its progress, its summary, and the page of one finding. */
import { join } from 'node:path';
import { sum } from 'd3-array';
import { join as joinWords } from 'shlex';
import type { ScenarioRecord } from '../model/outline.js';
import type { Ruling } from '../rules/ruling.js';
import {
  type Finding,
  type Findings,
  operationsUnmet,
  rulesUntested,
  statuses,
  whyUnearned,
  worstFirst,
} from '../search/findings.js';
import { html, webLink } from './html.js';
import { formatPage } from './page.js';
import { timelineOf } from './run-page/records.js';
import { printable } from './terminal-text.js';
import { timelineStyle } from './timeline/style.js';
import { timelineDefinitions } from './timeline/symbols.js';
import { formatElapsed, plural, formatTally } from './wording.js';

const glyphs = { new: '✗', fixed: '✗', known: '!' };

/** "12 rounds, 144 pods, 97 of 147 pairs met; 3 findings: 1 new, 2 known" */
export function describeProgress({ hunts, coverage, findings }: Findings): string {
  const counts = Object.values(coverage);
  const rounds = sum(hunts, (hunt) => hunt.rounds);
  const pods = sum(hunts, (hunt) => hunt.pods);
  const seen = findings.map(({ status }) => status);
  const found = seen.length > 0 ? `${plural(seen.length, 'finding')}: ${formatTally(statuses, seen)}` : 'no finding';
  return `${plural(rounds, 'round')}, ${plural(pods, 'pod')}, ${counts.filter(Boolean).length} of ${counts.length} pairs of operation and state met; ${found}`;
}

export function describeRecurrence({ seen, reproduced: [times, of] }: Finding): string {
  const search = seen > 0 ? `Seen in ${plural(seen, 'pod')} of the search. ` : '';
  return `${search}${of > 0 ? `It recurred in ${times} of ${plural(of, 'replay')}.` : 'It was not replayed.'}`;
}

export function describeUpstream({ upstream }: Finding): string | undefined {
  return (
    upstream && [upstream.reason, upstream.link, upstream.check && `(${upstream.check})`].filter(Boolean).join(' ')
  );
}

/** `flags` make the same cluster again. */
export function formatHunt(all: Findings, folder: string, flags: string[] = []): string {
  const { hunts, findings } = all;
  const entries = worstFirst(findings).flatMap((finding) => {
    const { status, signature, message, size, replay, draft, timeline } = finding;
    const shrunk = [
      plural(size.pods, 'pod'),
      plural(size.containers, 'container'),
      plural(size.operations, 'operation'),
    ];
    const lines = [
      message,
      describeUpstream(finding),
      ...(status === 'known'
        ? []
        : [
            `${describeRecurrence(finding)} The replay has ${shrunk.join(', ')}.`,
            `Timeline: ${join(folder, timeline)}`,
            `Draft of a report: ${join(folder, draft)}`,
            `Again: ${joinWords(['podlife', 'hunt', '--replay', join(folder, replay), ...flags])}`,
          ]),
    ];
    return [
      `${glyphs[status]} ${status.padEnd(5)} ${signature}`,
      ...lines.flatMap((line) => line?.split('\n').map((each) => `    ${each}`) ?? []),
      '',
    ];
  });
  const [idle, unused, unearned] = [rulesUntested(all), operationsUnmet(all).unmet, whyUnearned(all)];
  const closing = [
    ...hunts.map(
      ({ foundOn, seed, searchMs, interrupted }) =>
        `${foundOn}, seed ${seed}, ${formatElapsed(searchMs)}${interrupted ? ', interrupted' : ''}`,
    ),
    `${describeProgress(all)}.`,
    unused.length > 0 && `Operations that met no pod: ${unused.join(', ')}.`,
    idle.length > 0 && `Rules that no pod put to the test: ${idle.join(', ')}.`,
    ...hunts.flatMap(({ errors }) => errors.map((error) => `Error: ${error}`)),
    unearned.length > 0 && `${unearned.join(' ')} So this hunt vouches for nothing.`,
    `Findings: ${join(folder, 'findings.json')}`,
  ];
  return printable([...entries, ...closing.filter(Boolean)].join('\n'));
}

export function formatFindingPage(finding: Finding, record: ScenarioRecord, { measures, breaches }: Ruling): string {
  const { signature, status, message, guarantee, source, foundOn } = finding;
  return formatPage({
    title: `podlife hunt: ${signature}`,
    style: timelineStyle,
    body: html`${timelineDefinitions}
      <h1>${signature}</h1>
      <p class="muted">A ${status} finding, on ${foundOn.join('; ')}</p>
      <article class="card">
        <p>${guarantee} ${webLink(source)}</p>
        <pre>${message}</pre>
        <p>${describeUpstream(finding)}</p>
        ${timelineOf('record.jsonl', measures, () => record, breaches)}
      </article>
      <p>
        <a href="./report.md">Draft of a report</a> · <a href="./reproduce.sh">steps without podlife</a> ·
        <a href="./replay.json">replay file</a> · <a href="./record.jsonl">record</a> ·
        <a href="./evidence">evidence</a>
      </p>`,
  });
}
