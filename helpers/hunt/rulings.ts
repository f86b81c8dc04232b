/** What the general rules make of one round. */
import type { History } from '../history/history.js';
import type { PodBreach } from '../history/results.js';
import type { GeneralRule, Judged } from '../rules/general-rule.js';
import { signatureNameOf } from '../rules/known/index.js';
import type { Recogniser } from '../scenario/recognise.js';
import { type Finding, folderOfFinding } from '../search/findings.js';
import type { Plan } from '../search/plan.js';
import { sizeOf } from '../search/shrink.js';
import { isNamed } from '../support/premise.js';

export interface Judging {
  rules: GeneralRule[];
  recogniser: Recogniser;
}

export interface RoundBreach extends PodBreach {
  rule: GeneralRule;
  ruling: Judged;
}

export interface RoundRulings {
  answers: { rule: string; answer: Judged['answer'] }[];
  breaches: RoundBreach[];
}

export function judgeRound(history: History, { rules, recogniser }: Judging): RoundRulings {
  const all = rules.flatMap((rule) => rulingsOf(rule, history).map((ruling) => ({ rule, ruling })));
  return {
    answers: all.map(({ rule, ruling }) => ({ rule: signatureNameOf(rule.definition), answer: ruling.answer })),
    breaches: all.flatMap(({ rule, ruling }) =>
      ruling.answer === 'broken' ? { ...recogniser.recognise(rule.definition, ruling), rule, ruling } : [],
    ),
  };
}

function rulingsOf(rule: GeneralRule, history: History): Judged[] {
  try {
    return rule([history]).rulings;
  } catch (error) {
    if ((['Inconclusive', 'Skipped', 'NotRecorded'] as const).some((name) => isNamed(error, name))) return [];
    throw error;
  }
}

/** Its counts are zero. */
export function findingOf(
  { rule: { definition }, signature, status, upstream, message }: RoundBreach,
  plan: Plan,
  foundOn: string[],
): Finding {
  const [{ guarantee, source }, folder] = [definition, folderOfFinding(signature)];
  return {
    ...{ rule: signatureNameOf(definition), signature, status, upstream, message, guarantee, source },
    ...{ foundOn, seen: 0, reproduced: [0, 0], size: sizeOf(plan) },
    ...{ replay: `${folder}/replay.json`, timeline: `${folder}/timeline.html`, draft: `${folder}/report.md` },
  };
}
