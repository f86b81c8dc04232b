import { stripVTControlCharacters } from 'node:util';
import { group } from 'd3-array';
import { type History, type Tally, tallyKey } from './history.js';
import { type AttemptVerdict, type TestCase, outcomes } from './run.js';
import { outcomePrecedence } from './state.js';
import type { Timeline } from './timeline.js';

/** What a test said in one run. */
export interface Quote {
  /** Of the run, or of the shard of it that said so. */
  path: string;
  /** Absent for a pass, and where the file has changed or gone since it was counted. */
  message?: string;
}

interface Wanted {
  quote: Quote;
  key: string;
  run: number;
  outcome: AttemptVerdict;
}

/** Messages are cut shorter as they grow many, so that together they stay near this size. */
const characters = { inAll: 5_000_000, least: 200, most: 2000 };

/**
 * Which messages matter is known only once every run is counted, and keeping them all would not fit. So they are
 * asked for first, and then `fill` reads those few files again.
 */
export class Quotes {
  private readonly wanted: Wanted[] = [];

  constructor(private readonly history: History) {}

  /** By position in the timeline. Each gets its message from `fill`. */
  ask(tally: Tally, timeline: Timeline, isWanted: (position: number) => boolean): Map<number, Quote> {
    const representatives = new Map<number, { run: number; outcome: AttemptVerdict }>();
    tally.outcomes.forEach((run, index) => {
      const position = timeline.positions.get(run) ?? -1;
      const outcome = outcomes[index];
      if (!outcome || !isWanted(position)) return;
      const other = representatives.get(position);
      if (!other || outcomePrecedence.indexOf(outcome) < outcomePrecedence.indexOf(other.outcome))
        representatives.set(position, { run, outcome });
    });
    const key = tallyKey(tally);
    const quotes = new Map<number, Quote>();
    for (const [position, { run, outcome }] of representatives) {
      const quote = { path: this.history.runs[run]?.path ?? '' };
      quotes.set(position, quote);
      if (outcome !== 'pass') this.wanted.push({ quote, key, run, outcome });
    }
    return quotes;
  }

  fill(): void {
    const share = Math.floor(characters.inAll / this.wanted.length);
    const length = Math.min(Math.max(share, characters.least), characters.most);
    // In the order first read, so that the runs of one file are together.
    for (const [run, wanted] of [...group(this.wanted, (each) => each.run)].sort(([a], [b]) => a - b)) {
      const facts = this.history.runs[run];
      const groupName = facts && this.history.groupOf(facts);
      const cases = group(this.history.casesOf(run), (testCase) => tallyKey({ ...testCase, group: groupName }));
      for (const { quote, key, outcome } of wanted) {
        const message = messageOf(cases.get(key) ?? [], outcome);
        // A substring keeps its whole file in memory; a clone does not.
        if (message) quote.message = structuredClone(cutTo(length, message));
      }
    }
  }
}

function messageOf(cases: TestCase[], outcome: AttemptVerdict): string | undefined {
  for (const { attempts, knownIssue } of cases) {
    const attempt = attempts.find(({ verdict }) => verdict === outcome);
    if (!attempt) continue;
    return outcome === 'known' && knownIssue ? `Known issue: ${knownIssue}\n${attempt.message}` : attempt.message;
  }
  return undefined;
}

function cutTo(length: number, message: string): string {
  const text = stripVTControlCharacters(message.slice(0, 4 * length)).trim();
  return text.length > length ? `${text.slice(0, length)} …` : text;
}
