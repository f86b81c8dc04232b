/** What a check alone makes of a history, before known issues. */
import type { History } from '../history/history.js';
import type { Attempt, Breach } from '../history/results.js';
import type { ScenarioRecord } from '../model/outline.js';
import { PodHistory } from '../model/pod.js';
import type { GeneralRule, Overall } from '../rules/general/overall.js';
import { describeMeasures } from '../rules/measures.js';
import { messageOf } from '../support/exit.js';
import { isNamed } from '../support/premise.js';
import { type Remarks, collectRemarks } from './remarks.js';
import type { Evidence, Judge } from './scenario.js';

export const checkBroke = 'The check itself broke: ';

/** `keptFor` says what the record's format lacks, where that is why there is no verdict. */
export type Outcome = Pick<Attempt, 'verdict' | 'message' | 'keptFor' | 'breaches' | 'lasting' | 'threw'> & Remarks;

/** `run` gives the outlines of the whole run. */
export function applyCheck(judge: Judge<unknown>, history: History, run: () => ScenarioRecord[] = () => []): Outcome {
  const remarks: Remarks = { measures: [], notChecked: [] };
  const { end, facts } = history;
  if (!end) return { ...remarks, verdict: 'inconclusive', message: 'podlife was killed before the scenario ended.' };
  if (end.outcome === 'skipped') return { ...remarks, verdict: 'skipped', message: end.message ?? '' };
  if (end.outcome !== 'completed')
    return {
      ...remarks,
      verdict: 'inconclusive',
      message: [end.message ?? '', ...periodsRewritten(history)].join('\n'),
    };
  try {
    const evidence = Object.setPrototypeOf(() => run(), history) as Evidence;
    // A function's own `name` would hide the history's.
    Reflect.deleteProperty(evidence, 'name');
    const said: unknown = collectRemarks(remarks, () => judge(facts, evidence));
    if (said instanceof Promise) {
      said.catch(() => undefined);
      throw new Error('it is async, and a check must be a plain function of the record');
    }
    const message = [typeof said === 'string' ? said : '', describeMeasures(remarks.measures)].join(' ').trim();
    return { ...remarks, verdict: 'pass', message: message || 'The guarantee held.' };
  } catch (error) {
    return { ...remarks, notChecked: [], ...outcomeOf(error) };
  }
}

export function applyGeneralRule(rule: GeneralRule, histories: History[]): Outcome & { brokenIn?: History } {
  try {
    for (const history of histories) history.require('what the general rules need');
    const overall = rule(histories);
    const { answer, message, measures, notChecked, brokenIn } = overall;
    const verdict = ({ held: 'pass', broken: 'fail', 'not exercised': 'inconclusive' } as const)[answer];
    const breach = brokenIn && { brokenIn, breaches: breachesIn(brokenIn, overall) };
    return { verdict, message, measures, ...breach, notChecked: verdict === 'pass' ? notChecked : [] };
  } catch (error) {
    return { measures: [], notChecked: [], ...outcomeOf(error) };
  }
}

/** A ruling that has no place of its own marks the lane of its pod, or else of the node. */
function breachesIn(history: History, { rulings = [], measures: shown }: Overall): Breach[] {
  return rulings
    .filter((ruling) => ruling.answer === 'broken' && ruling.history === history)
    .filter(({ measures }) => !measures.some((measure) => shown.includes(measure)))
    .flatMap(({ breaches, measures: [measure], pod, message }) => {
      const lane = pod === undefined ? `node/${history.begin.node ?? ''}` : history.short(pod);
      return breaches ?? { lane: measure?.lane ?? lane, what: message };
    });
}

function outcomeOf(error: unknown): Omit<Outcome, keyof Remarks> {
  if (isNamed(error, 'AssertionError')) {
    const { breaches } = error as Pick<Outcome, 'breaches'>;
    return { verdict: 'fail', message: error.message, ...(breaches && { breaches }) };
  }
  if (isNamed(error, 'Skipped')) return { verdict: 'skipped', message: error.message };
  if (isNamed(error, 'Inconclusive'))
    return {
      verdict: 'inconclusive',
      message: error.message,
      ...((error as { lasting?: boolean }).lasting && { lasting: true }),
    };
  if (!isNamed(error, 'NotRecorded'))
    return { verdict: 'inconclusive', message: `${checkBroke}${messageOf(error)}`, lasting: true, threw: true };
  const keptFor = `format 1 does not hold ${error.message}`;
  return { verdict: 'inconclusive', message: `It cannot be judged, since ${keptFor}.`, keptFor };
}

/** A scenario that throws may have been thrown by them. */
function periodsRewritten(history: History): string[] {
  const [first] = PodHistory.all(history).flatMap(({ periodRewrite }) => periodRewrite ?? []);
  return first === undefined ? [] : [`${first}.`];
}
