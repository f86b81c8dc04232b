import { expect } from 'chai';
import fc from 'fast-check';
import { modelOf } from '../../../helpers/model/model.js';
import { entriesOf, historyOf, ms, stalled } from '../../support/history.js';
import { rulingOf } from './answers.js';
import { cases } from './general-cases.js';
import { hidings } from './hide.js';
import { breachesOf, ruleNamed, rules } from './judging.js';
import { unwitnessed } from './unwitnessed.js';

const [seed, numRuns] = [Number(process.env.PODLIFE_TEST_SEED ?? 21), Number(process.env.PODLIFE_TEST_RUNS ?? 6)];
const hidden = {
  ...hidings,
  'the machine stalls': (entries, { from, to }) => [entries, stalled(from / 1000, to / 1000)],
};
const drawnWindow = fc.record({
  from: fc.oneof(fc.integer({ min: 3, max: 30 }), fc.integer({ min: 3, max: 120 })).map((halves) => halves / 2 + 0.05),
  length: fc.constantFrom(2, 6, 15, 40, 100),
});
const sources = { witness: (entries) => entries, runtime: unwitnessed('runtime'), status: unwitnessed('status') };

const answerOf = (id, lines) => rulingOf((history) => ruleNamed(id)([history]), historyOf(lines)).answer;

/** The ways of its breaches or, without any, its answer. */
function waysOf(id, lines) {
  const ways = breachesOf(id, lines).map(({ signature }) => signature.slice(id.length + 1));
  return [...new Set(ways)].join() || answerOf(id, lines);
}

describe('the general rules', () => {
  it('each have a case in which they hold, and one in which they are broken', () => {
    expect(Object.keys(cases).map(ruleNamed)).to.have.members(rules);
    for (const [id, rows] of Object.entries(cases))
      expect(
        rows.map(([, , lines]) => answerOf(id, lines)),
        id,
      ).to.include.members(['held', 'broken']);
  });

  for (const [id, rows] of Object.entries(cases)) {
    for (const [answer, when, lines] of rows)
      it(`${id} gives ${answer} when ${when}`, () => expect(waysOf(id, lines)).to.equal(answer));

    it(`${id} never turns from held to broken for want of a witness`, () => {
      for (const [, when, lines] of rows)
        for (const source of ['runtime', 'status']) {
          const answers = [answerOf(id, lines), answerOf(id, sources[source](entriesOf(lines)))];
          expect(answers, `${when}, by the ${source}`).not.to.deep.equal(['held', 'broken']);
        }
    });

    for (const [source, told] of Object.entries(sources))
      it(`${id} never turns from held to broken, or back, behind a blind spot, with lives from the ${source}`, function () {
        this.timeout(600_000);
        for (const [, when, lines] of rows) {
          const entries = told(entriesOf(lines));
          const truth = answerOf(id, entries);
          const opposite = { held: 'broken', broken: 'held' }[truth];
          const neverFlips = ({ from, length }) => {
            for (const [how, hide] of Object.entries(hidden))
              expect(
                answerOf(id, hide(entries, { from: ms(from), to: ms(from + length) })),
                `${when}, and ${how}`,
              ).not.to.equal(opposite);
          };
          if (opposite) fc.assert(fc.property(drawnWindow, neverFlips), { seed, numRuns, includeErrorInReport: true });
        }
      });
  }

  for (const source of ['runtime', 'status'])
    it(`judge pods by lives from the ${source}, both ways`, () => {
      const answers = Object.entries(cases).flatMap(([id, rows]) =>
        rows.flatMap(([, , lines]) => {
          const entries = sources[source](entriesOf(lines));
          const lives = modelOf(historyOf(entries)).apiPods.flatMap(({ knownLives }) => knownLives);
          return lives.some((life) => life.source === source) ? `${id} ${answerOf(id, entries)}` : [];
        }),
      );
      for (const id of ['init-order', 'restart-policy', 'one-life', 'no-early-kill', 'no-late-kill', 'true-phase'])
        expect(answers).to.include.members([`${id} held`, `${id} broken`]);
      expect(answers.filter((each) => /^(term-first|sidecar-order|progress) (held|broken)/.test(each))).to.deep.equal(
        [],
      );
    });
});
