import { expect } from 'chai';
import { describe, it } from 'mocha';
import { neverGoes, noDel, statesOf } from './alterations.js';
import { draftOf, expectOutcome, judgeAltered, judgeDrafts } from './sample.js';

describe('invariant.phase-order', () => {
  it('is inconclusive if the watch lost events', () => {
    const outcome = judgeAltered('invariant.phase-order', (draft) => {
      statesOf(draft, 'Pod', 'draining').at(-1).afterGap = true;
    });
    expectOutcome(outcome, 'inconclusive', /The watch of pods lost events/);
  });
});

describe('invariant.no-teardown-errors', () => {
  const id = 'invariant.no-teardown-errors';

  it("is skipped if no kubelet's log was read", () => {
    const outcome = judgeAltered(id, (draft) => {
      for (const look of draft.looks('teardown-errors')) Object.assign(look, { read: [], unread: look.read });
    });
    expectOutcome(outcome, 'skipped', /Needs a kubelet's log/);
  });

  it('lists a log that could not be read as not checked', () => {
    const outcome = judgeAltered(id, (draft) => draft.looks('teardown-errors').at(-1).unread.push('far-node'));
    expectOutcome(outcome, 'pass');
    expect(outcome.notChecked).to.include("The kubelet's log on far-node could not be read.");
  });

  it('fails on an unmount error of the pod that was deleted while its node was down', () => {
    const [crash, last] = [draftOf('reboot.deleted-while-down'), draftOf(id)];
    expectOutcome(judgeDrafts(id, crash, last), 'pass');
    const error = `kubelet on a node: UnmountVolume.TearDown failed for pod "${crash.pod('doomed').uid}": busy`;
    last.looks('teardown-errors').at(-1).errors.push(error);
    expectOutcome(judgeDrafts(id, crash, last), 'fail', /UnmountVolume.TearDown failed/);
  });
});

describe('a first try that threw, beside a second that passed', () => {
  const own = 'teardown.single-effective';

  for (const [id, why, says, alter] of [
    ['invariant.pod-goes', 'a pod never went', /deleted to go/, (draft) => neverGoes(draft, 'Pod', 'deleted')],
    ['invariant.teardown-effective', 'a DEL never came', /every ADD of deleted/, (draft) => noDel(draft, 'deleted')],
  ])
    it(`fails ${id} if ${why}`, () => {
      const [first, second] = [draftOf(own), draftOf(own)];
      [first.begin.try, second.begin.try] = [1, 2];
      alter(first);
      first.remove({ type: 'facts' });
      Object.assign(first.end, { outcome: 'error', message: 'Waited in vain.' });
      expectOutcome(judgeDrafts(own, first), 'inconclusive', /Waited in vain/);
      expectOutcome(judgeDrafts(own, second), 'pass');
      expectOutcome(judgeDrafts(id, second), 'pass');

      const outcome = judgeDrafts(id, first, second);
      expectOutcome(outcome, 'fail', says);
      expect(outcome.brokenIn.begin.try).to.equal(1);
    });
});
