/** What a check alone makes of a history, before known issues. */
import type { History } from '../history/history.js';
import type { Attempt } from '../history/results.js';
import { modelOf } from '../model/model.js';
import { absenceOf } from '../model/node.js';
import { type GeneralRule, type Judged, type RuleDefinition, describeRulings } from '../rules/general-rule.js';
import { describeMeasures } from '../rules/ruling.js';
import { formatSeconds } from '../support/duration.js';
import { messageOf } from '../support/exit.js';
import { isNamed } from '../support/premise.js';
import type { Recogniser } from './recognise.js';
import { type Remarks, collectRemarks } from './remarks.js';
import type { CheckFunction } from './scenario.js';

export const checkBroke = 'The check itself broke: ';

/** `keptFor` says what the record's format lacks, where that is why there is no verdict. */
export type Judgement = Pick<
  Attempt,
  'verdict' | 'message' | 'keptFor' | 'breaches' | 'podBreaches' | 'lasting' | 'threw'
> &
  Remarks;

export function applyCheck(judge: CheckFunction<unknown>, history: History): Judgement {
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
    const said: unknown = collectRemarks(remarks, () => judge(facts, history));
    if (said instanceof Promise) {
      said.catch(() => undefined);
      throw new Error('it is async, and a check must be a plain function of the record');
    }
    const message = [typeof said === 'string' ? said : '', describeMeasures(remarks.measures)].join(' ').trim();
    return { ...remarks, verdict: 'pass', message: message || 'The guarantee held.' };
  } catch (error) {
    const judgement = judgementOf(error);
    const absence = judgement.verdict === 'fail' ? absenceOf(history) : undefined;
    if (!absence) return { ...remarks, notChecked: [], ...judgement };
    const long =
      absence.to < Infinity ? `did not answer for ${formatSeconds(absence.to - absence.from)}` : 'stopped answering';
    const message = `${history.begin.node ?? ''} ${long}, so this is no verdict: ${judgement.message}`;
    return { verdict: 'inconclusive', message, measures: [], notChecked: [] };
  }
}

/** Why the rule cannot tell whether a pod of this attempt broke it, where that is for want of evidence. */
export function lostEvidence({ definition }: GeneralRule, history: History): string | undefined {
  return definition
    .judge([modelOf(history)], definition.needs)
    .find(({ answer, lost }) => lost && answer === 'not exercised')?.message;
}

export function applyGeneralRule(
  rule: GeneralRule,
  histories: History[],
  recogniser: Recogniser,
  isNewerThanRun = false,
): Judgement & { brokenIn?: History } {
  const { definition } = rule;
  try {
    for (const history of histories) history.require('what the general rules need');
    const { answer, message, notChecked, rulings } = rule(histories, (ruling) =>
      recogniser.isReportedByItsScenario(definition, ruling),
    );
    if (answer === 'held') return { verdict: 'pass', message, measures: [], notChecked };
    if (answer === 'broken')
      return failureOf(
        definition,
        rulings.filter((each) => each.answer === 'broken'),
        recogniser,
      );
    const isOwnPods = histories.every((history) => history.all('application').length === 0);
    // A run that is older than the rule did nothing to put it to the test.
    const wasMeantToBeTested = isOwnPods && !isNewerThanRun && (rulings.length > 0 || definition.isAlwaysExercised);
    const isInDoubt = rulings.some(({ lost }) => lost) || wasMeantToBeTested;
    return { verdict: isInDoubt ? 'inconclusive' : 'skipped', message, measures: [], notChecked: [] };
  } catch (error) {
    return { measures: [], notChecked: [], ...judgementOf(error) };
  }
}

/** The message tells of the known breaches only if there is no other. */
function failureOf(
  rule: RuleDefinition,
  breaches: Judged[],
  recogniser: Recogniser,
): Judgement & { brokenIn?: History } {
  const podBreaches = breaches.map((breach) => recogniser.recognise(rule, breach));
  const unknown = breaches.filter((_, index) => podBreaches[index]?.status !== 'known');
  const told = unknown.length > 0 ? unknown : breaches;
  const [first] = told;
  const measures = first?.measures ?? [];
  // A ruling that has no place of its own marks the lane of its pod.
  const places = told
    .filter((ruling) => ruling.history === first?.history && !ruling.measures.some((each) => measures.includes(each)))
    .flatMap(
      ({ breaches: own, measures: [measure], pod, message }) =>
        own ?? { lane: measure?.lane ?? pod?.lane ?? '', what: message },
    );
  // A user's known issue that matches the whole message must not hide a breach that the message leaves out.
  const message = [`${rule.heading}:`, ...describeRulings(told)].join('\n  ');
  return {
    verdict: 'fail',
    message,
    measures,
    notChecked: [],
    breaches: places,
    podBreaches,
    brokenIn: first?.history,
  };
}

function judgementOf(error: unknown): Omit<Judgement, keyof Remarks> {
  if (isNamed(error, 'AssertionError')) {
    const { breaches } = error as Pick<Judgement, 'breaches'>;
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
  return { verdict: 'inconclusive', message: `It cannot be judged, since ${error.message}.`, keptFor: error.message };
}

/** A grace period that admission changed may be why the scenario threw. */
function periodsRewritten(history: History): string[] {
  const [first] = modelOf(history).apiPods.flatMap(({ periodRewrite }) => periodRewrite ?? []);
  return first === undefined ? [] : [`${first}.`];
}
