/** How a general rule's rulings on many pods become one. */
import type { History } from '../../history/history.js';
import type { Span } from '../../support/duration.js';
import { type Ruling, listed, notExercised, someOf } from '../ruling.js';
import { type Waited, happened } from '../waits.js';

export interface Overall extends Ruling {
  /** The pods that could not be judged. */
  notChecked: string[];
  /** The first history that shows a breach. */
  brokenIn?: History;
  /** Those that it is made of. */
  rulings?: Judged[];
}

/** Judges every pod of every history, clean-up included, whether or not its scenario ran to its end. */
export type GeneralRule = (histories: History[]) => Overall;

export interface Judged extends Ruling {
  history: History;
  /** The full name of the pod that it is about. */
  pod?: string;
  /** It could not be judged, and what hid it may have hidden a breach. */
  lost?: boolean;
}

export function lostIn(history: History, why: string): Judged {
  return { ...notExercised(why), history, lost: true };
}

/** A wait that may have run past its limit leaves the whole in doubt, whatever excuses it. */
export function judgedWait(history: History, wait: Waited): Judged {
  const { from, fromEarliest = from, at = history.now, limitMs } = wait;
  return { ...happened(wait), history, lost: at - fromEarliest > limitMs };
}

/**
 * A breach anywhere is a breach. Lost evidence leaves the whole in doubt. A pod that could not be judged for another
 * reason, such as a stall, is listed.
 */
export function overall(
  rulings: Judged[],
  words: { broken: string; held: (count: number) => string; none: string; listsAll?: boolean },
): Overall {
  const having = (answer: Ruling['answer']): Judged[] => rulings.filter((ruling) => ruling.answer === answer);
  const messages = (some: Judged[]): string[] =>
    some.map(({ history, message }) => `in ${history.begin.scenario}: ${message.replaceAll('\n', '\n  ')}`);
  const [breaches, doubts, count] = [having('broken'), having('not exercised'), having('held').length];
  const lost = doubts.filter((doubt) => doubt.lost);
  const base = { measures: [], notChecked: someOf(messages(doubts)), rulings };
  const [first] = breaches;
  if (first) {
    const message = `${words.broken}:${words.listsAll ? ['', ...messages(breaches)].join('\n  ') : listed(messages(breaches))}`;
    return { ...base, answer: 'broken', message, measures: first.measures, brokenIn: first.history };
  }
  if (lost.length > 0)
    return { ...base, answer: 'not exercised', message: `Some pods may have broken it:${listed(messages(lost))}` };
  if (count === 0) return { ...base, answer: 'not exercised', message: `${words.none}${listed(messages(doubts))}` };
  return { ...base, answer: 'held', message: words.held(count) };
}

/** Whether a reboot of the scenario's own explains a gap in what was seen then. That loss cannot be helped. */
export function selfInflicted(history: History, at: number): boolean {
  const { earliest } = history.timeOf(at);
  return history
    .operations('reboot')
    .some(({ sentAt, answeredAt = Infinity }) => sentAt <= at && earliest <= answeredAt);
}

/** Whether all that a node's log lost was lost as the scenario took that node down. */
export function tornByReboot(history: History): boolean {
  return history.blindSpots('witness').every((spot) => duringReboot(history, spot));
}

function duringReboot(history: History, { from, to }: Span): boolean {
  return history.operations('reboot').some(({ sentAt, answeredAt = Infinity }) => sentAt <= to && from <= answeredAt);
}
