import { expect } from 'chai';
import fc from 'fast-check';
import { entriesOf, historyOf, ms, timeOfEntry } from '../../support/history.js';
import { rulingOf } from './answers.js';
import { hidings } from './hide.js';
import { stories } from './stories.js';

// For a longer search than a test run has time for.
const seed = Number(process.env.PODLIFE_TEST_SEED ?? 9);
const numRuns = Number(process.env.PODLIFE_TEST_RUNS ?? 100);

const delay = fc.oneof(fc.integer({ min: 0, max: 4 }), fc.integer({ min: 0, max: 40 })).map((whole) => whole + 0.5);
const drawnStory = fc.record({ a: delay, b: delay, twist: fc.integer({ min: 0, max: 3 }) });
// A length of 100 s outlasts the attempt.
const drawnWindow = fc.record({
  from: fc.oneof(fc.integer({ min: 5, max: 22 }), fc.integer({ min: 5, max: 60 })),
  length: fc.oneof(fc.integer({ min: 2, max: 6 }), fc.integer({ min: 2, max: 50 }), fc.constantFrom(30, 100)),
});

/** What would come after the attempt's end is not in its history. */
const told = (story, drawn) => entriesOf(story(drawn)).filter((entry) => timeOfEntry(entry) <= ms(100));
const rulingOn = (judge, entries) => rulingOf(judge, historyOf(entries));

describe('a blind spot', () => {
  for (const [name, [judge, story]] of Object.entries(stories)) {
    it(`never turns ${name} from held to broken, or from broken to held`, function () {
      this.timeout(60_000);
      const [truths, seen] = [new Set(), new Set()];
      const neverFlips = (drawn, { from, length }) => {
        const entries = told(story, drawn);
        const truth = rulingOn(judge, entries).answer;
        const opposite = { held: 'broken', broken: 'held' }[truth];
        truths.add(truth);
        for (const [how, hide] of Object.entries(hidings)) {
          const { answer, message } = rulingOn(judge, hide(entries, { from: ms(from), to: ms(from + length) }));
          seen.add(answer);
          expect(answer, `It is ${truth}, but not when ${how}. ${message}`).not.to.equal(opposite);
        }
      };
      fc.assert(fc.property(drawnStory, drawnWindow, neverFlips), { seed, numRuns, includeErrorInReport: true });
      expect([...truths]).to.include.members(['held', 'broken']);
      expect([...seen]).to.have.members(['held', 'broken', 'not exercised']);
    });

    it(`of 2 s that only delays the news leaves ${name} held on a healthy cluster`, () => {
      const entries = told(story, { a: 2.5, b: 1.5, twist: 0 });
      for (const how of ['podlife is suspended', 'the API is paused'])
        for (let from = 5; from < 36; from += 2) {
          const { answer, message } = rulingOn(judge, hidings[how](entries, { from: ms(from), to: ms(from + 2) }));
          expect(answer, `When ${how} at ${from} s: ${message}`).to.equal('held');
        }
    });
  }
});
