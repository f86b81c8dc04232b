/** Applies rules through chai. */
import { AssertionError, expect, use, util } from 'chai';
import type { Place } from '../history/results.js';
import type { Life } from '../model/life.js';
import { type Ruling, brokenAt, none } from '../rules/ruling.js';
import { type Waited, happened } from '../rules/waits.js';
import { Inconclusive } from '../support/premise.js';
import { notChecked, noteFlaw, noteMeasure } from './remarks.js';
import * as lifeRules from '../rules/life.js';

declare global {
  // eslint-disable-next-line @typescript-eslint/no-namespace -- how chai's types are extended
  namespace Chai {
    interface Assertion {
      /** Of a life: TERM came promptly after the delete, or after another moment. */
      receivedTerm(since?: lifeRules.Moment): void;
      /** Of a life: TERM came, and not before this moment. */
      receivedTermAfter(moment: lifeRules.Moment): void;
      /** Of a life: it was not killed until this long after TERM, and, if given, not later than `atMost`. */
      livedAfterTerm(atLeast: number, atMost?: number): void;
      /** Of a life: the time from a moment to its death is within these bounds. */
      lived(since: lifeRules.Moment, promised: { atLeast?: number; atMost?: number }): void;
      /** Of a life: it got TERM and was left to exit. */
      exitedByItself(): void;
      /** Of a life: it began only once the other had ended. */
      startedAfter(other: Life): void;
      /** Of a wait: what it awaited came, within its limit or a shorter time. */
      happened(withinMs?: number): void;
      /** Of a list of problems: it is empty. Otherwise `heading` and the problems are the message, and a timeline marks the places. */
      none(heading: string, ...places: Place[]): void;
      /** Of a ruling: the guarantee held. Gives what the rule said. */
      held(): string;
    }
  }
}

const methods: Record<string, (subject: Life & Waited & string[] & Ruling, ...args: never[]) => Ruling> = {
  ...lifeRules,
  happened,
  none,
  held: (ruling) => ruling,
};

use(({ Assertion }) => {
  for (const [name, rule] of Object.entries(methods)) {
    Assertion.addMethod(name, function (this: Chai.AssertionStatic, ...args: unknown[]) {
      if (util.flag(this, 'negate')) throw new Error(`${name} cannot be negated.`);
      const lead = util.flag(this, 'message') as string | undefined;
      const { answer, message, measures, breaches, ...ruling } = rule(this._obj as never, ...(args as never[]));
      measures.forEach(noteMeasure);
      ruling.notChecked?.forEach(notChecked);
      ruling.flaws?.forEach(noteFlaw);
      if (answer === 'broken') throw new AssertionError(lead ? `${lead}. ${message}` : message, { breaches });
      if (answer === 'not exercised') throw new Inconclusive(message);
      return name === 'held' ? message : undefined;
    });
  }
});

/**
 * Like `expect`, for a breach that can bear the signature of one particular bug. If it does, `signature` leads the
 * message, where a known issue can match it, and an overload is no excuse: load does not make that pattern.
 */
export function expectSigned(subject: Life | Waited, signature: string | false): Chai.Assertion {
  return signature ? expect({ ...subject, overloads: [], overloadedMs: 0 }, signature) : expect(subject);
}

/** Like `assert`, for a breach that a timeline marks at this place. */
export function assertAt(place: Place, condition: unknown, message: string): asserts condition {
  if (!condition) expect(brokenAt(place, message)).to.have.held();
}

export { assert, expect } from 'chai';
