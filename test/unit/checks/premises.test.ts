import { expect } from 'chai';
import { describe, it } from 'mocha';
import { killed, reports, reportsOf, starts, withoutOperations } from './alterations.js';
import { passingDraft } from './cases.js';
import { checks, draftOf, expectOutcome, judgeAltered, judgeDrafts } from './sample.js';

const neverRestarted = (draft) => withoutOperations(draft, { op: 'restart' });

function failsInStall(draft, life, event, at) {
  reports(draft, life, event, at, 'peer');
  draft.add({ type: 'stall', node: life.node, from: at - 3000, to: at });
}

/** A check, why it must then be inconclusive, and the alteration. */
const unmet = [
  ['termination.eviction', /budget had no room/, (draft) => (draft.answers({ op: 'evict' })[0].outcome = 'unknown')],
  [
    'termination.eviction',
    /budget had room/,
    (draft) => {
      draft.answers({ op: 'evict' })[1].outcome = 'refused';
      draft.remove({ kind: 'PodDisruptionBudget', state: { healthy: 2 } });
    },
  ],
  [
    'termination.force-delete',
    /not running when it was deleted/,
    (draft) => {
      const life = draft.life();
      starts(draft, life, life.stopAsked - 10_000);
      killed(draft, draft.life(), life.stopAsked - 5000);
    },
  ],
  [
    'termination.connection-drain',
    /stalled during the update/,
    (draft) => failsInStall(draft, draft.life('load'), 'dropped', draft.life('load').lastSeen),
  ],
  [
    'static.api-down',
    /still reached the API/,
    (draft) => draft.add({ ...draft.pod().seen.at(0), at: draft.pod('pod', 'old').life().term, gone: true }),
  ],
  [
    'teardown.failed-add',
    /No ADD was made to fail/,
    (draft) => draft.set({ type: 'cni', pod: draft.name('add') }, { origin: 'runtime', ok: true }),
  ],
  [
    'teardown.repeat-stop',
    /not repeated/,
    (draft) => {
      for (const { id } of draft.answers({ op: 'stop-sandbox' }).slice(1)) draft.remove({ id });
    },
  ],
  [
    'teardown.neighbour-unharmed',
    /another address/,
    (draft) => (reportsOf(draft, draft.life('first'), 'start')[0].detail = '192.0.2.1 7'),
  ],
  [
    'teardown.neighbour-unharmed',
    /stalled after the late DEL/,
    (draft) => failsInStall(draft, draft.life('heir'), 'network', draft.end.at),
  ],
  [
    'teardown.no-leaks',
    /could not be read every time/,
    (draft) => Object.assign(draft.looks('network')[1], { things: [], leases: 'unreadable' }),
  ],
  [
    'namespace.conditions',
    /Something else refused/,
    (draft) => (draft.answers({ name: draft.name('late') })[0].causes = []),
  ],
  ['namespace.pvc-kubelet-restart', /not restarted/, neverRestarted],
  ['namespace.pvc-kubelet-restart', /never deleted/, (draft) => withoutOperations(draft, { op: 'delete' })],
  [
    'startup.exit-status',
    /had ended before it was deleted/,
    (draft) => {
      for (const { state } of draft.all({ kind: 'Pod', deleting: true })) state.phase = 'Failed';
    },
  ],
  ['reboot.kubelet-restart', /not restarted/, neverRestarted],
  [
    'reboot.readiness-steady',
    /under 10 s old/,
    (draft) => (draft.all({ type: 'sent', operation: { op: 'restart' } })[0].at -= 2000),
  ],
  [
    'reboot.readiness-steady',
    /may have been under 10 s old/,
    (draft) => (draft.pod('b').states().at(-1).state.containers[0].startedAt += 2000),
  ],
  ['termination.exec-readiness', /probe was not tested/, (draft) => draft.remove({ event: 'probe-failed' })],
  ['startup.probe-after-restart', /No liveness probe restarted/, (draft) => draft.remove({ event: 'term' })],
  [
    'startup.probe-after-restart',
    /not watched for a whole period/,
    (draft) => killed(draft, draft.pod().heard[1], draft.pod().heard[1].start + 3000),
  ],
  ['reboot.crash-beside-sidecar', /not restarted/, neverRestarted],
  [
    'reboot.crash-beside-sidecar',
    /too young/,
    (draft) =>
      (draft.all({ type: 'sent', operation: { op: 'restart' } })[0].at = draft.life('pod', 'sidecar').start + 9000),
  ],
  [
    'reboot.crash-beside-sidecar',
    /sidecar was stopped/,
    (draft) => killed(draft, draft.life('pod', 'sidecar'), draft.pod().lives('main')[0].death),
  ],
  ['reboot.deleted-while-down', /No directory of any pod/, (draft) => draft.set({ of: 'files' }, { shows: [] })],
  [
    'reboot.no-leaks',
    /No directory of any pod/,
    (draft) => {
      for (const holdings of draft.looks('holdings')) holdings.files = [];
    },
  ],
];

describe('a premise that is not met', () => {
  for (const [id, says, alter] of unmet)
    it(`leaves ${id} inconclusive: ${says.source}`, () => {
      const draft = passingDraft(id);
      alter(draft);
      expectOutcome(judgeDrafts(id, draft), 'inconclusive', says);
    });

  it('a reboot that the node does not confirm proves nothing', () => {
    // That one is decided before its scenario's reboot.
    const rebooting = checks.filter(
      ({ id, general }) => !general && id !== 'reboot.at-most-one' && draftOf(id).history.done('reboot').length > 0,
    );
    expect(rebooting).to.have.length(11);
    for (const { id } of rebooting) {
      const outcome = judgeAltered(id, (draft) => {
        const [{ answer }] = draft.answers({ op: 'reboot' });
        answer.bootIds.after = answer.bootIds.before;
      });
      expectOutcome(outcome, 'inconclusive', /did not reboot/);
    }
  });
});
