/** What a general rule is, and how its rulings on many pods become one. Each is a file in `general/`. */
import { readdirSync } from 'node:fs';
import { extname } from 'node:path';
import type { History } from '../history/history.js';
import { namesakesAreBlurred } from '../model/identity.js';
import type { Life } from '../model/life.js';
import { type Model, modelOf } from '../model/model.js';
import type { PodHistory } from '../model/pod.js';
import type { Span } from '../support/duration.js';
import { type Ruling, listed, notExercised } from './ruling.js';
import { type Waited, happened } from './waits.js';

/**
 * A pod without a `witness`, or an attempt without `node access`, does not put the rule to the test. `node looks` are
 * the part of that access which a watch has too.
 */
type Evidence = 'statuses' | 'lives' | 'witness' | 'node access' | 'node looks';

export function needsNodes(needs: Evidence[]): boolean {
  return needs.includes('node access') || needs.includes('node looks');
}

export interface PodRuling extends Ruling {
  /** Which way it was broken, where the rule tells several apart. */
  way?: string;
  /** The life that it is about. */
  life?: Life;
  /** It could not be judged, and what hid it may have hidden a breach. */
  lost?: boolean;
}

export interface Judged extends PodRuling {
  history: History;
  pod?: PodHistory;
}

export interface RuleDefinition {
  /** Its check is `invariant.NAME`. */
  name: string;
  /** Begins its signatures, where that is not its name. */
  huntName?: string;
  guarantee: string;
  /** `P` is promised by the docs or a specification, and is the default. `I` is what upstream intends. */
  basis?: 'I';
  source: string;
  /** Why a breach matters. */
  consequence: string;
  needs: Evidence[];
  /** What it also needs to find a breach in a pod that has no witness. */
  breachNeeds?: Evidence[];
  /** The invariants' own scenario always puts it to the test, so a run in which nothing did has lost evidence. */
  isAlwaysExercised?: boolean;
  /** Leads the list of its breaches. */
  heading: string;
  judge(models: Model[], needs: Evidence[]): Judged[];
  /** Parts of the guarantee that a pass does not speak for. It may skip the check. */
  caveats?(histories: History[]): string[];
}

export interface Overall extends Ruling {
  notChecked: string[];
  rulings: Judged[];
}

/** Judges every pod of every history, clean-up included, whether or not its scenario ran to its end. */
export type GeneralRule = ((histories: History[], isLeftOut?: (ruling: Judged) => boolean) => Overall) & {
  definition: RuleDefinition;
};

export function generalRule(definition: RuleDefinition): GeneralRule {
  const apply = (histories: History[], isLeftOut?: (ruling: Judged) => boolean): Overall => {
    const rulings = definition
      .judge(histories.map(modelOf), definition.needs)
      .map((each) => (each.lost && wasTriedAgain(each.history, histories) ? { ...each, lost: false } : each));
    const ruling = overall(
      definition,
      rulings.filter((each) => !isLeftOut?.(each)),
    );
    const caveats = ruling.answer === 'broken' ? [] : (definition.caveats?.(histories) ?? []);
    return { ...ruling, notChecked: [...caveats, ...ruling.notChecked] };
  };
  return Object.assign(apply, { definition });
}

/** A later try that completed makes up for the evidence that this one lost, as for the scenario's own checks. */
function wasTriedAgain({ begin }: History, histories: History[]): boolean {
  return histories.some(
    ({ begin: later, end }) =>
      later.scenario === begin.scenario &&
      later.repeat === begin.repeat &&
      later.try > begin.try &&
      end?.outcome === 'completed',
  );
}

/** Every file in `general/`, by name. */
export async function loadGeneralRules(): Promise<GeneralRule[]> {
  const folder = new URL('general/', import.meta.url);
  const files = readdirSync(folder).filter(
    (name) => name.endsWith(extname(import.meta.url)) && !name.endsWith('.d.ts'),
  );
  return Promise.all(
    files.sort().map(async (name) => ((await import(new URL(name, folder).href)) as { default: GeneralRule }).default),
  );
}

export function describeRulings(rulings: Judged[]): string[] {
  return rulings.map(({ history, message }) => `in ${history.begin.scenario}: ${message.replaceAll('\n', '\n  ')}`);
}

/**
 * A breach anywhere is a breach. Lost evidence leaves the whole in doubt. A pod that could not be judged for another
 * reason, such as a stall, is listed.
 */
function overall({ heading }: RuleDefinition, rulings: Judged[]): Overall {
  const having = (answer: Ruling['answer']): Judged[] => rulings.filter((ruling) => ruling.answer === answer);
  const [breaches, doubts] = [having('broken'), having('not exercised')];
  const lost = doubts.filter((doubt) => doubt.lost);
  const inDoubt = new Set(doubts.map(({ pod }) => pod));
  const passed = new Set(having('held').flatMap(({ pod }) => (pod && !inDoubt.has(pod) ? pod : [])));
  const examples = describeRulings(doubts.slice(0, 2)).join(' ');
  const notChecked =
    doubts.length > 0 ? [`${doubts.length} of ${rulings.length} rulings could not be made: ${examples}`] : [];
  const base = { measures: [], notChecked, rulings };
  if (breaches[0])
    return {
      ...base,
      answer: 'broken',
      message: `${heading}:${listed(describeRulings(breaches))}`,
      measures: breaches[0].measures,
    };
  if (lost.length > 0)
    return {
      ...base,
      answer: 'not exercised',
      message: `Some pods may have broken it:${listed(describeRulings(lost))}`,
    };
  if (passed.size === 0)
    return {
      ...base,
      answer: 'not exercised',
      message: `No pod put it to the test.${listed(describeRulings(doubts))}`,
    };
  return { ...base, answer: 'held', message: `It held for ${passed.size === 1 ? '1 pod' : `${passed.size} pods`}.` };
}

/**
 * For a rule that judges one pod at a time, and gives no ruling where it does not apply. A pod whose evidence may be
 * incomplete is not judged. With `wasSeen`, missing evidence cannot produce a breach, so such a pod's breaches count.
 */
export function eachPod(judge: (pod: PodHistory) => PodRuling[], { wasSeen = false } = {}): RuleDefinition['judge'] {
  return (models, needs) =>
    models
      .filter(({ history }) => history.begin.nodeAccess === true || !needsNodes(needs))
      .flatMap(({ history, pods }) =>
        pods
          .filter(
            (pod) =>
              (pod.hasSpec || (wasSeen && pod.seen.length > 0)) && (pod.isWitnessed || !needs.includes('witness')),
          )
          .flatMap((pod) => {
            const doubt = doubtAbout(pod, needs, wasSeen);
            const rulings = doubt && !wasSeen ? [] : judge(pod);
            const kept = doubt && !rulings.some(({ answer }) => answer === 'broken') ? [doubt] : rulings;
            return kept.map((ruling) => ({ ...ruling, history, pod }));
          }),
      );
}

function doubtAbout(pod: PodHistory, needs: Evidence[], wasSeen: boolean): PodRuling | undefined {
  const { history, lane, name, seen, version } = pod;
  const needsLives = needs.includes('lives') || needs.includes('witness');
  const unheard = needsLives && pod.isWitnessed ? pod.unheard : undefined;
  if (unheard !== undefined)
    return { ...notExercised(`Not all that ${lane} reported was heard. ${unheard}`), lost: !tornByReboot(history) };
  if (needs.includes('statuses') && version === undefined) {
    const gaps = seen.filter(({ afterGap }) => afterGap);
    const blind = pod.gone ? undefined : history.timeOf(history.now).blind;
    const lost = blind !== undefined || gaps.some(({ at }) => !isGapFromOwnReboot(history, at));
    if (blind ?? gaps[0])
      return {
        ...notExercised(`Not every state of ${lane} was seen. ${blind ?? 'The watch of pods lost events.'}`),
        lost,
      };
  }
  if (needsLives && namesakesAreBlurred(history, name))
    return notExercised(`podlife could not see when one pod named ${lane} followed another.`);
  const unsure = history.operations().find(({ outcome, answeredAt }) => outcome === 'unknown' && answeredAt);
  return unsure && !wasSeen ? notExercised(`A ${unsure.op} may or may not have taken effect.`) : undefined;
}

export function inWay(way: string, ruling: PodRuling, life?: Life): PodRuling {
  return { ...ruling, way, life: life ?? ruling.life };
}

/** A wait that may have run past its limit leaves the whole in doubt, whatever excuses it. */
export function judgedWait(history: History, wait: Waited): PodRuling {
  const { from, fromEarliest = from, at = history.now, limitMs } = wait;
  return { ...happened(wait), lost: at - fromEarliest > limitMs };
}

/** In a blind spot that lasts to the end, a pod may have been deleted or let go, and have outstayed the budget. */
export function doubtIfLongUnseen({ history, lane, gone }: PodHistory): PodRuling[] {
  const { earliest, at, blind = '' } = history.timeOf(history.now);
  if (gone ?? at - earliest <= history.budgetMs('removal')) return [];
  return [{ ...notExercised(`What became of ${lane} was not seen. ${blind}`), lost: true }];
}

/** Whole lives can be among the lines that a log has lost. */
export function doubtsFromTornLogs({ history }: Model): Judged[] {
  const reasons = new Set(history.blindSpots('witness').map(({ why }) => why));
  return [...reasons].map((why) => ({ ...notExercised(why), history, lost: !tornByReboot(history) }));
}

/** Such a gap cannot be avoided, so it does not count as lost evidence. */
export function isGapFromOwnReboot(history: History, at: number): boolean {
  return duringReboot(history, { from: history.timeOf(at).earliest, to: at });
}

function tornByReboot(history: History): boolean {
  return history.blindSpots('witness').every((spot) => duringReboot(history, spot));
}

function duringReboot(history: History, { from, to }: Span): boolean {
  return history.operations('reboot').some(({ sentAt, answeredAt = Infinity }) => sentAt <= to && from <= answeredAt);
}
