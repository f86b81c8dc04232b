import { AssertionError, expect, use, util } from 'chai';
import type { Life, Waited } from '../history/record.js';
import * as rules from './life-rules.js';

declare global {
  // eslint-disable-next-line @typescript-eslint/no-namespace -- how chai's types are extended
  namespace Chai {
    interface Assertion {
      /** Of a life: TERM came promptly after the delete, or after another moment. */
      receivedTerm(since?: rules.Moment): void;
      /** Of a life: TERM came, and not before this moment. */
      receivedTermAfter(moment: rules.Moment): void;
      /** Of a life: it was not killed until this long after TERM, and, if given, not later than `atMost`. */
      livedAfterTerm(atLeast: number, atMost?: number): void;
      /** Of a life: the time from a moment to its death is within these bounds. */
      lived(since: rules.Moment, promised: { atLeast?: number; atMost?: number }): void;
      /** Of a life: it got TERM and was left to exit. */
      exitedByItself(): void;
      /** Of a life: it began only once the other had ended. */
      startedAfter(other: Life): void;
      /** Of a wait: what it awaited came, within its limit or a shorter time. */
      happened(withinMs?: number): void;
      /** Of a list of problems: it is empty. Otherwise `heading` and the problems are the message. */
      none(heading: string): void;
    }
  }
}

const listedProblems = 8;

function none(problems: string[], heading: string): string | undefined {
  if (problems.length === 0) return undefined;
  const more = problems.length > listedProblems ? [`and ${problems.length - listedProblems} more`] : [];
  return [`${heading}:`, ...problems.slice(0, listedProblems), ...more].join('\n  ');
}

const methods: Record<string, (subject: Life & Waited & string[], ...args: never[]) => string | undefined> = {
  ...rules,
  none,
};

use(({ Assertion }) => {
  for (const [name, breachOf] of Object.entries(methods)) {
    Assertion.addMethod(name, function (this: Chai.AssertionStatic, ...args: unknown[]) {
      if (util.flag(this, 'negate')) throw new Error(`${name} cannot be negated.`);
      const lead = util.flag(this, 'message') as string | undefined;
      const breach = breachOf(this._obj as never, ...(args as never[]));
      if (breach !== undefined) throw new AssertionError(lead ? `${lead}. ${breach}` : breach);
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

export { assert, expect } from 'chai';
