import { expect } from 'chai';
import { describe, it } from 'mocha';
import { Judge } from '../../../helpers/scenario/judge.js';
import { cases, passingDraft } from './cases.js';
import { checks, draftOf, judgeDrafts } from './sample.js';

function resultOn(runtime, id, draft) {
  const judge = new Judge({
    cluster: { kubernetesVersion: 'v1.34.0', runtime, nodes: [] },
    repeat: 1,
    startedAt: '2026-06-01T00:00:00Z',
    judging: { knownIssues: [], againFlags: [] },
  });
  const check = checks.find((each) => each.id === id);
  const attempt = { ...judgeDrafts(id, draft), repeat: 1, try: 1, durationMs: 1 };
  return judge.result({ title: 'a scenario' }, check, [judge.withKnownIssues(check, attempt)]);
}

for (const id of ['teardown.del-retried', 'teardown.failed-add']) {
  describe(`${id}, when no second DEL comes`, () => {
    function unretried() {
      const draft = draftOf(id);
      cases[id].broken?.(draft);
      return draft;
    }

    it('fails on CRI-O, and names the cause', () => {
      const { verdict, message } = resultOn('cri-o://1.34.1-2.rhaos4.21', id, unretried());
      expect(verdict).to.equal('fail');
      expect(message).to.include('after one failed DEL');
    });

    it('blames no other runtime, no release without that code, and no pass', () => {
      const results = [
        resultOn('containerd://2.1.0', id, unretried()),
        resultOn('cri-o://1.33.3', id, unretried()),
        resultOn('cri-o://1.34.1', id, passingDraft(id)),
      ];
      for (const { message } of results) expect(message).not.to.include('CRI-O');
    });
  });
}
