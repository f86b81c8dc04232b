import { describe, it } from 'mocha';
import { passingDraft } from './cases.js';
import { expectOutcome, judgeDrafts } from './sample.js';

const id = 'teardown.damaged-cache';

describe(`${id}, when the pod went`, () => {
  const rows = [
    ['containerd://2.1.4', ['0.3.1'], 'skipped', /At 0.3.1 the runtime does not read/],
    ['containerd://1.7.24', ['0.3.1'], 'skipped', /CNI 0.4.0 or later/],
    ['containerd://2.1.4', ['0.4.0'], 'pass', /at CNI 0.4.0\./],
    ['containerd://2.1.4', ['0.3.1', '1.1.0'], 'pass', /1.1.0/],
    ['cri-o://1.34.1', ['0.3.1'], 'pass', /at CNI 0.3.1/],
    ['containerd://2.1.4', [], 'inconclusive', /does not have the CNI version/],
    [undefined, undefined, 'inconclusive', /does not have the CNI version/],
  ];
  for (const [runtime, cniVersions, verdict, says] of rows)
    it(`is ${verdict} on ${runtime ?? 'an older record'} at [${cniVersions ?? ''}]`, () => {
      const draft = passingDraft(id);
      Object.assign(draft.answers({ op: 'empty-cni-result' })[0].answer, { runtime, cniVersions });
      expectOutcome(judgeDrafts(id, draft), verdict, says);
    });
});
