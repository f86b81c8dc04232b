/** The timelines of a run's records. */
import { group } from 'd3-array';
import { type Attempt, type Breach, type CheckResult, type Measure, verdicts } from '../../history/results.js';
import { withBreaches } from '../../history/upgrade/attempts.js';
import type { ScenarioRecord } from '../../model/outline.js';
import { messageOf } from '../../support/exit.js';
import { type Html, html } from '../html.js';
import { badge } from '../page.js';
import { drawTimeline } from '../timeline/draw.js';
import { buildTimeline } from '../timeline/model.js';
import { areaOf, attemptName, brokenVerdicts, plural } from '../wording.js';
import { checkHref, fileLink, filterKey } from './links.js';

/** Gives nothing for a missing record. What it throws becomes a note in the page. */
export type RecordSource = (path: string) => ScenarioRecord | undefined;

interface Use {
  path: string;
  check: CheckResult;
  attempt: Attempt;
}

export interface ChosenRecords {
  /** By the id of their timeline, worst first. */
  drawn: Map<string, Use[]>;
  leftOut: number;
}

const mostPassingPerScenario = 2;
const unmarked = 'The check did not say where or when its guarantee was broken, so nothing is marked in red.';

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
  const kept = uses.filter(({ path }) => !leftOut.has(path));
  return { drawn: group(kept, ({ check, attempt }) => timelineId(check.id, attempt)), leftOut: leftOut.size };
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
    ${[...drawn].map(([id, uses]) => timelineCard(id, uses, recordOf))}
  </section>`;
}

export function timelineOf(path: string, measures: Measure[], recordOf: RecordSource, breaches?: Breach[]): Html {
  return drawRecord(path, recordOf, (record) => {
    const timeline = buildTimeline(record, measures, breaches);
    return timeline && drawTimeline(timeline);
  });
}

/** With this one attempt's measures, and what it found broken in red. */
export function timelineOfAttempt(id: string, attempt: Attempt, recordOf: RecordSource): Html {
  return drawRecord(attempt.record ?? '', recordOf, (record) => {
    const { verdict, measures, breaches = [] } = withBreaches(id, attempt, record);
    const timeline = buildTimeline(record, measures, breaches);
    const isVague = brokenVerdicts.includes(verdict) && breaches.length === 0 && !measures.some(({ broken }) => broken);
    return timeline && html`${drawTimeline(timeline)}${isVague && html`<p class="muted">${unmarked}</p>`}`;
  });
}

/** The checks that a record did not break share its timeline. One that it broke has its own, so the red is its own. */
export function timelineId(id: string, { record = '', verdict }: Attempt): string {
  return `timeline-${encodeURIComponent(brokenVerdicts.includes(verdict) ? `${record}-${id}` : record)}`;
}

function drawRecord(path: string, recordOf: RecordSource, draw: (record: ScenarioRecord) => Html | undefined): Html {
  const note = (text: string): Html => html`<p class="muted">No timeline: the record ${path} ${text}</p>`;
  try {
    const record = recordOf(path);
    if (!record) return note('is missing.');
    return draw(record) ?? note('holds no events.');
  } catch (error) {
    return note(`is unreadable. ${messageOf(error)}`);
  }
}

function timelineCard(id: string, uses: Use[], recordOf: RecordSource): Html | undefined {
  if (!uses[0]) return undefined;
  const { path, check, attempt } = uses[0];
  const measures = uses.flatMap((use) => use.attempt.measures);
  return html`<article class="card" id="${id}" data-keys="${uses.map((use) => filterKey(use.check)).join(' ')}">
    <h3>${check.scenario}</h3>
    <p class="muted">${attemptName(attempt)}${attempt.node && `, on ${attempt.node}`} · ${fileLink(path, 'record')}</p>
    <p class="verdicts">
      ${uses.map(
        (use) =>
          html`<span
            >${badge(use.attempt.verdict)} <a href="${checkHref(use.check.id)}"><code>${use.check.id}</code></a></span
          >`,
      )}
    </p>
    ${timelineOfAttempt(check.id, { ...attempt, measures }, recordOf)}
  </article>`;
}
