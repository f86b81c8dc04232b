import { expect } from 'chai';
import { describe, it } from 'mocha';
import { ages } from './alterations.js';
import { cases, passingDraft } from './cases.js';
import { checks, expectOutcome, judgeDrafts } from './sample.js';

const typesOf = {
  reports: ['report', 'alive', 'probe', 'log-ended'],
  states: ['object'],
  snapshots: ['snapshot'],
  calls: ['cni', 'csi'],
  operations: ['sent', 'answered', 'undone'],
  workloads: ['workload'],
};

/** The blind spots by which a record says that it has lost that kind. */
const lostTo = { reports: 'witness', calls: 'witness', states: 'watch', workloads: 'watch' };

function without(id, kind) {
  const draft = passingDraft(id);
  draft.remove(({ type }) => typesOf[kind].includes(type));
  return draft;
}

/** With no operation to record CNI calls, a run looks like one that was not allowed to. */
const unproven = (id, kind = 'operations') =>
  (id === 'invariant.teardown-effective' && kind === 'operations') || mayBeIdle(id) ? 'skipped' : 'inconclusive';
const mayBeIdle = (id) =>
  checks.some((check) => check.id === id && check.general && !check.general.definition.isAlwaysExercised);

for (const [id, { needs }] of Object.entries(cases))
  describe(id, () => {
    it('proves nothing if its scenario did nothing', () => {
      const draft = passingDraft(id);
      draft.remove(({ type }) => type !== 'facts' && type !== 'end');
      expectOutcome(judgeDrafts(id, draft), unproven(id));
    });

    for (const kind of needs) {
      it(`proves nothing without ${kind}, and does not pass however long it waits`, () => {
        const draft = without(id, kind);
        expectOutcome(judgeDrafts(id, draft), unproven(id, kind));
        draft.lastsUntil(draft.end.at + ages);
        expect(judgeDrafts(id, draft).verdict).not.to.equal('pass');
      });

      if (kind in lostTo)
        it(`does not blame the cluster for ${kind} that were lost`, () => {
          const draft = without(id, kind);
          const { node, at } = draft.begin;
          const source = lostTo[kind];
          draft.add({ type: 'blind', source, subject: source === 'watch' ? 'Pod' : node, why: 'Lost.', from: at });
          draft.lastsUntil(draft.end.at + ages);
          expectOutcome(judgeDrafts(id, draft), 'inconclusive');
        });
    }
  });
