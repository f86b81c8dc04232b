// On the record of a real run of test/stacks/store, whose ledger is sound and whose basket saves only as it stops.
import { join } from 'node:path';
import { expect } from 'chai';
import { describe, it } from 'mocha';
import { readRecord } from '../../../helpers/history/record-file.js';
import { readResults } from '../../../helpers/history/results-file.js';
import { applyCheck } from '../../../helpers/scenario/apply.js';
import { scenariosToJudge } from '../../../suites/workloads.js';
import { Draft } from '../checks/draft.js';
import { copyOf, judge, sample, verdictsOf } from '../run/samples.js';

const saved = () => readResults(sample('workloads-store'));

function altered(end, alter) {
  const id = `workload.${end}`;
  const { record } = saved().checks.find((check) => check.id === id).attempts[0];
  const { begin, whole } = readRecord(join(sample('workloads-store'), record));
  const draft = new Draft(begin, whole);
  alter(draft);
  const { verdict, message, notChecked } = applyCheck(scenariosToJudge([id])[0].checks[0].judge, draft.history);
  return [`${verdict}: ${message}`, ...notChecked].join('\n');
}

const sentAt = (draft, operation) => draft.all({ type: 'sent', operation })[0].at;
const crashOf = (draft) => sentAt(draft, { op: 'reboot', how: 'abrupt' });
const listings = (draft, since = 0) =>
  draft.all({ of: 'listing', subject: 'statefulset-ledger', at: (at) => at > since });

/** Changes the listings after the crash, and has one more of them come this much later. */
const afterCrash = (change, laterMs) => (draft) => {
  const all = listings(draft, crashOf(draft));
  for (const { shows } of all) change(shows);
  const last = all.at(-1);
  draft.add({ ...last, began: last.began + laterMs, at: last.at + laterMs });
};
const losesFirst = (shows) => shows.listed?.[0] && shows.listed[0][0]++;
const fails = (shows) => Object.assign(shows, { listed: undefined, error: 'list exited with 1: refused' });
function listedAsItCrashes(draft) {
  afterCrash(losesFirst, 11_000)(draft);
  const at = crashOf(draft);
  Object.assign(
    listings(draft).findLast((listing) => listing.at <= at),
    { began: at, at },
  );
}
function withoutCrash(draft) {
  const from = crashOf(draft);
  draft.remove(({ type, at }) => at >= from && ['sent', 'snapshot'].includes(type));
}
const everyListing = (change) => (draft) => listings(draft).forEach(({ shows }) => change(shows));

describe('keeps-data', () => {
  it('gives the same verdicts again, from the records alone', async () => {
    const { verdicts } = await judge(copyOf('workloads-store'), {
      scenarios: scenariosToJudge(saved().checks.map(({ id }) => id)),
    });
    expect(verdicts).to.deep.include(verdictsOf(saved()));
    expect(verdicts).to.include({
      'workload.statefulset-ledger.keeps-data': 'pass',
      'workload.statefulset-basket.keeps-data': 'fail',
      'workload.deployment-web.keeps-data': 'skipped',
    });
  });

  const rows = [
    ['a listing from before the crash has the same time as that', listedAsItCrashes, /^fail: After a crash, 1 of/],
    [
      'one acknowledged write stays missing',
      afterCrash(losesFirst, 11_000),
      /^fail: After a crash, 1 of \d+ acknowledged writes are gone: podlife-1 /,
    ],
    ['a replica may only have been behind', afterCrash(losesFirst, 1), /^inconclusive: .*replica/],
    [
      'no listing succeeds in the recovery budget',
      afterCrash(fails, 130_000),
      /^fail: After a crash, none of .*refused/,
    ],
    ['none succeeds in less time than that', afterCrash(fails, 1000), /^inconclusive: No listing succeeded/],
    [
      'a write that was not acknowledged is there',
      everyListing(({ listed }) => listed?.push([90_000, 90_001])),
      /^pass/,
    ],
    ['no write succeeded', everyListing((shows) => (shows.acknowledged = [])), /^inconclusive: No write/],
    [
      'the list command never prints an id',
      everyListing((shows) => (shows.listed = [])),
      /^inconclusive: Before any disruption/,
    ],
    [
      'the client was not heard after the crash',
      (draft) => draft.remove({ of: 'listing', at: (at) => at > crashOf(draft) }),
      /^inconclusive: .*not heard after a crash/,
    ],
    ['there was no crash', withoutCrash, /^pass: .*and a reboot\.\nIts data after a crash/],
    [
      "an operator's claim keeps nothing on podlife's cluster",
      (draft) => draft.set({ type: 'application' }, { unkeptClaims: ['data-ledger-0'] }),
      /^skipped: Needs storage that lasts/,
    ],
  ];
  for (const [when, alter, says] of rows)
    it(`if ${when}`, () => expect(altered('statefulset-ledger.keeps-data', alter)).to.match(says));
});

describe('a claim that the application never wrote to', () => {
  it('is pointed out, and one that it did write to is not', () => {
    expect(altered('deployment-web.reboot', () => undefined)).to.match(
      /^pass: .*Warning: It never wrote to the claim uploads/,
    );
    expect(altered('statefulset-ledger.reboot', () => undefined)).to.match(/^pass: (?!.*Warning)/);
  });
});
