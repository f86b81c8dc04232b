import { expect } from 'chai';
import { describe, it } from 'mocha';
import { cases, passingDraft } from './cases.js';
import { expectOutcome, judgeDrafts } from './sample.js';

/** The check's record, with `name` in the place of the first plugin. */
function behind(name, id) {
  const draft = passingDraft(id);
  const first = draft.answers({ op: 'record-cni' })[0].answer.plugins[0].split('/').at(-1);
  draft.entries = JSON.parse(JSON.stringify(draft.entries).replace(new RegExp(`(?<=["/])${first}(?=")`, 'g'), name));
  return draft;
}

for (const name of ['multus', 'multus-shim']) {
  describe(`behind ${name}`, () => {
    for (const id of ['teardown.repeat-del', 'teardown.neighbour-unharmed']) {
      it(`${id} is skipped, unless it was seen to break`, () => {
        const draft = behind(name, id);
        expectOutcome(judgeDrafts(id, draft), 'skipped', new RegExp(`${name} only delegates`));
        cases[id].broken(draft);
        expectOutcome(judgeDrafts(id, draft), 'fail');
      });
    }

    for (const id of [
      'teardown.single-effective',
      'teardown.finished-pod',
      'teardown.del-retried',
      'teardown.failed-add',
      'invariant.teardown-effective',
      'invariant.no-teardown-errors',
    ]) {
      it(`${id} says what it could not see`, () => {
        const outcome = judgeDrafts(id, behind(name, id));
        expectOutcome(outcome, 'pass');
        expect(outcome.notChecked.join()).to.include(`behind ${name},`);
        expect(judgeDrafts(id, passingDraft(id)).notChecked.join()).not.to.include('behind');
      });
    }

    it('invariant.no-teardown-errors says so too where only the configuration shows it', () => {
      const id = 'invariant.no-teardown-errors';
      const draft = passingDraft(id);
      for (const { shows } of draft.all({ type: 'snapshot', of: 'teardown-errors' })) shows.plugins = [name];
      expect(judgeDrafts(id, draft).notChecked.join()).to.include(`behind ${name},`);
    });
  });
}
