/** The timelines of a run's records. */
import { group } from 'd3-array';
import { messageOf } from '../../history/exit.js';
import type { ScenarioRecord } from '../../history/record.js';
import { type Attempt, type CheckResult, type Measure, verdicts } from '../../history/results.js';
import { type Html, html } from '../html.js';
import { badge } from '../page.js';
import { drawTimeline } from '../timeline/draw.js';
import { buildTimeline } from '../timeline/model.js';
import { areaOf, attemptName, plural } from '../wording.js';

/** Gives nothing for a missing record. What it throws becomes a note in the page. */
export type RecordSource = (path: string) => ScenarioRecord | undefined;

interface Use {
  path: string;
  check: CheckResult;
  attempt: Attempt;
}

export interface ChosenRecords {
  /** By path, worst first. */
  drawn: Map<string, Use[]>;
  leftOut: number;
}

const mostPassingPerScenario = 2;

export function chooseRecords(checks: CheckResult[]): ChosenRecords {
  const uses = checks
    .flatMap((check) => check.attempts.map((attempt) => ({ path: attempt.record ?? '', check, attempt })))
    .filter(({ path, attempt }) => path !== '' && attempt.verdict !== 'skipped')
    .sort((a, b) => verdicts.indexOf(a.attempt.verdict) - verdicts.indexOf(b.attempt.verdict));
  const all = group(uses, ({ path }) => path);
  const passing = uses.filter(({ path }) => all.get(path)?.every(({ attempt }) => attempt.verdict === 'pass'));
  const leftOut = new Set(
    [...group(passing, ({ check }) => `${areaOf(check)}/${check.scenario}`).values()].flatMap((alike) =>
      [...new Set(alike.map(({ path }) => path))].slice(mostPassingPerScenario),
    ),
  );
  return { drawn: new Map([...all].filter(([path]) => !leftOut.has(path))), leftOut: leftOut.size };
}

export function timelinesSection({ drawn, leftOut }: ChosenRecords, recordOf: RecordSource): Html {
  return html`<section id="timelines" data-group>
    <h2>Timelines</h2>
    ${
      leftOut > 0 &&
      html`<p class="muted">
        Drawn: every attempt that did not pass, and the first ${mostPassingPerScenario} of each scenario that did. Not
        drawn: ${plural(leftOut, 'passing attempt')}, whose records each check's attempts link to.
      </p>`
    }
    ${[...drawn].map(([path, uses]) => timelineCard(path, uses, recordOf))}
  </section>`;
}

export function timelineOf(path: string, measures: Measure[], recordOf: RecordSource): Html {
  const note = (text: string): Html => html`<p class="muted">No timeline: the record ${path} ${text}</p>`;
  try {
    const record = recordOf(path);
    if (!record) return note('is missing.');
    const timeline = buildTimeline(record, measures);
    return timeline ? drawTimeline(timeline) : note('holds no events.');
  } catch (error) {
    return note(`is unreadable. ${messageOf(error)}`);
  }
}

export function timelineId(path: string): string {
  return `timeline-${encodeURIComponent(path)}`;
}

/** The leading "./" keeps any path from reading as a scheme or a host. */
export function fileLink(path: string, words: string): Html {
  return html`<a href="./${path.split('/').map(encodeURIComponent).join('/')}">${words}</a>`;
}

/** What the page's filters match. */
export function filterKey(check: CheckResult): string {
  return `${check.verdict}:${encodeURIComponent(areaOf(check))}`;
}

function timelineCard(path: string, uses: Use[], recordOf: RecordSource): Html | undefined {
  if (!uses[0]) return undefined;
  const { check, attempt } = uses[0];
  const measures = uses.flatMap((use) => use.attempt.measures);
  return html`<article
    class="card"
    id="${timelineId(path)}"
    data-keys="${uses.map((use) => filterKey(use.check)).join(' ')}"
  >
    <h3>${check.scenario}</h3>
    <p class="muted">${attemptName(attempt)}${attempt.node && `, on ${attempt.node}`} · ${fileLink(path, 'record')}</p>
    <p class="verdicts">
      ${uses.map((use) => html`<span>${badge(use.attempt.verdict)} <code>${use.check.id}</code></span>`)}
    </p>
    ${timelineOf(path, measures, recordOf)}
  </article>`;
}
