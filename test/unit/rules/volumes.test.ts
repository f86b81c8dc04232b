import { podOf } from '../../../helpers/model/pod.js';
import { happened } from '../../../helpers/rules/waits.js';
import { blind, csi, deleted, did, gone, life, looks, ms, pod, spec, stalled } from '../../support/history.js';
import { answers } from './answers.js';
import * as rules from '../../../helpers/rules/index.js';

const user = pod('pod', { asked: spec({ claims: ['data'] }) });
const mounted = [csi(2, 'stage'), csi(3, 'publish')];
const ran = [life(4, 12, { term: 10, exit: 0 }), deleted(10)];
const unmounted = (at) => [csi(at, 'unpublish'), csi(at + 1, 'unstage')];
const faults = (at, calls) => did(at, { op: 'fail-csi', node: 'worker', driver: 'own', faults: { calls } });
const failing = [{ volume: 'data', call: 'unpublish', does: 'fail' }];

answers('volumeUndone', (history) => happened(rules.volumeUndone(history, 'data')), user, [
  ['held', 'both are undone', [mounted, ran, unmounted(13)]],
  ['held', 'a stage that timed out is undone', [csi(2, 'stage', 'timed-out'), deleted(10), csi(11, 'unstage')]],
  [
    'held',
    'a publish that failed for good is not',
    [csi(2, 'stage'), csi(3, 'publish', 'failed'), deleted(10), csi(11, 'unstage')],
  ],
  ['held', 'they come soon after a fault is lifted', [mounted, faults(5, failing), ran, faults(60, []), unmounted(65)]],
  ['broken', 'no unstage comes', [mounted, ran, csi(13, 'unpublish')], 'it is still staged'],
  ['broken', 'the unpublish only fails', [mounted, ran, csi(13, 'unpublish', 'failed')], 'still published and staged'],
  ['broken', 'a stage that timed out is forgotten', [csi(2, 'stage', 'timed-out'), deleted(10)]],
  [
    'broken',
    "another pod's publish is the one undone",
    [mounted, ran, csi(13, 'unpublish', 'done', { podUid: 'other' }), csi(14, 'unstage')],
  ],
  ['broken', 'it is staged again afterwards', [mounted, ran, unmounted(13), csi(15, 'stage')]],
  ['broken', 'they come too late', [mounted, ran, unmounted(50)]],
  ['not exercised', 'the driver logged nothing', ran],
  ['not exercised', 'its pod was not deleted', [mounted, life(4, 99, { runsOn: true })]],
  ['not exercised', 'the fault was never lifted', [mounted, faults(5, failing), ran]],
  ['not exercised', 'the log tore', [mounted, ran, blind('witness', 12, 15)]],
]);

answers('callsInOrder', (history) => rules.callsInOrder(history, 'data'), user, [
  ['held', 'each follows the last', [mounted, unmounted(13)]],
  ['held', 'a failed unpublish is repeated first', [mounted, csi(12, 'unpublish', 'failed'), unmounted(13)]],
  ['broken', 'it is published first', [csi(2, 'publish'), csi(3, 'stage')], 'while it was not staged'],
  ['broken', 'it is published after a stage that timed out', [csi(2, 'stage', 'timed-out'), csi(3, 'publish')]],
  ['broken', 'it is unstaged first', [mounted, csi(13, 'unstage')], 'still published'],
  ['broken', 'a second pod still has it', [mounted, csi(4, 'publish', 'done', { podUid: 'other' }), unmounted(13)]],
  ['broken', 'a publish is still under way', [csi(2, 'stage'), csi(3, 'publish', null), csi(13, 'unstage')]],
  ['not exercised', 'there was no call', []],
  ['not exercised', 'the unpublish may be lost', [mounted, blind('witness', 11, 12), csi(13, 'unstage')]],
]);

answers(
  'calledAfterExit',
  (history) => rules.calledAfterExit(podOf(history), podOf(history).heard[0], 'data', 'unpublish'),
  [user, mounted],
  [
    ['held', 'it follows the exit', [ran, unmounted(13)]],
    ['held', "only another pod's came sooner", [ran, csi(8, 'unpublish', 'done', { podUid: 'other' }), unmounted(13)]],
    ['broken', 'it comes at TERM', [ran, unmounted(10)], '2.0 s before pod exited'],
    ['broken', 'even a try that fails comes sooner', [ran, csi(11, 'unpublish', 'failed'), unmounted(13)]],
    ['not exercised', 'none came', ran],
    ['not exercised', 'the process was not seen to die', [life(4, 12, { runsOn: true }), unmounted(13)]],
    ['not exercised', 'the machine stalled', [life(4, 12), stalled(12, 14), unmounted(13)]],
  ],
);

answers(
  'goneAfterUnpublish',
  (history) => rules.goneAfterUnpublish(podOf(history), 'data'),
  [user, mounted, ran],
  [
    ['held', 'the pod waits', [csi(13, 'unpublish', 'failed'), csi(18, 'unpublish'), gone(19)]],
    [
      'broken',
      'it goes while the calls fail',
      [csi(13, 'unpublish', 'failed'), gone(14), csi(18, 'unpublish')],
      'before its volume',
    ],
    ['not exercised', 'it never goes', csi(18, 'unpublish')],
    ['not exercised', 'its going was seen late', [csi(18, 'unpublish'), blind('podlife', 13, 20), gone(19)]],
  ],
);

answers(
  'mountedBeforeStart',
  (history) => rules.mountedBeforeStart(history, 'data', ms(20), podOf(history).heard[0]),
  [user, mounted, life(30, 99, { runsOn: true })],
  [
    ['held', 'both calls come again', [csi(25, 'stage'), csi(26, 'publish')]],
    ['broken', 'neither does', [], 'was not published'],
    ['broken', 'only the publish does', csi(26, 'publish'), 'was not staged'],
    ['broken', 'the publish comes after the start', [csi(25, 'stage'), csi(31, 'publish')]],
    ['broken', 'it is unpublished again', [csi(25, 'stage'), csi(26, 'publish'), csi(27, 'unpublish')]],
    ['not exercised', 'the calls may be lost', blind('witness', 24, 27)],
  ],
);

const free = { staged: [], published: [], attachments: [] };
const showing = (held, until = Infinity) =>
  looks(10, 60, 'csi-release', (at) => (at < until ? { ...free, ...held } : free), 'data');

answers(
  'volumeReleased',
  (history) => happened(rules.volumeReleased(history, 'data')),
  [],
  [
    ['held', 'mount and attachment go', showing({ staged: ['/global'], attachments: ['csi-1'] }, 15)],
    ['broken', 'the staging mount stays', showing({ staged: ['/global'] }), 'staging mount /global'],
    ['broken', 'the attachment stays', showing({ attachments: ['csi-1'] }), 'VolumeAttachment csi-1'],
    ['not exercised', 'nobody looked', []],
  ],
);
