import { podOf } from '../../../helpers/model/pod.js';
import { claimGoes, namesBlocker, namespaceGoes, outlived, volumeReclaimed } from '../../../helpers/rules/objects.js';
import { happened } from '../../../helpers/rules/waits.js';
import { blind, deleted, life, look, ms, object, pod, shown, spec } from '../../support/history.js';
import { answers } from './answers.js';

const went = (at, kind, name) => object(at, kind, name, {}, { gone: true });
const namespace = (at, ...conditions) => object(at, 'Namespace', 'ns', { conditions });
const doomed = [namespace(1), deleted(10, 'ns', { kind: 'Namespace' })];
const patient = spec({ graceSeconds: 30 });

answers(
  'namespaceGoes',
  (history) => happened(namespaceGoes(history, 'ns')),
  [],
  [
    [
      'held',
      "it goes within its pod's period and the budget",
      [doomed, pod('pod', { namespace: 'ns', asked: patient }), went(60, 'Namespace', 'ns')],
    ],
    [
      'broken',
      'that pod is in another namespace',
      [doomed, pod('pod', { asked: patient }), went(60, 'Namespace', 'ns')],
    ],
    ['broken', 'it never goes', doomed],
    ['not exercised', 'it was never deleted', namespace(1), 'never deleted'],
    ['not exercised', 'an outage explains the delay', [doomed, blind('api', 11, 50), went(60, 'Namespace', 'ns')]],
  ],
);

answers(
  'outlived',
  (history) => outlived(namespaceGoes(history, 'ns', { configMap: 'map' }), podOf(history).heard[0], 'The map'),
  [doomed, pod(), object(1, 'ConfigMap', 'map')],
  [
    ['held', 'the object goes after the death', [life(2, 20), went(22, 'ConfigMap', 'map')]],
    [
      'held',
      'a blind spot begins after the death',
      [life(2, 20), blind('podlife', 21, 24), went(23, 'ConfigMap', 'map')],
    ],
    ['broken', 'it goes before', [life(2, 20), went(12, 'ConfigMap', 'map')], '8.0 s before the pod died'],
    [
      'not exercised',
      'podlife was suspended across both',
      [life(2, 20), blind('podlife', 10, 42), went(40, 'ConfigMap', 'map')],
      'may have gone before',
    ],
    ['not exercised', 'it never goes', life(2, 20)],
    ['not exercised', 'the process only fell silent', [life(2, 20, { runsOn: true }), went(22, 'ConfigMap', 'map')]],
    ['not exercised', 'its log is torn', [life(2, 11), blind('witness', 11, 25), went(12, 'ConfigMap', 'map')]],
  ],
);

const blocked = shown(10, { deleting: true, finalizers: ['example.com/hold'] });
const [pods, finalizer] = ['pods. has 1 instance', 'example.com/hold in 1'].map((message) => ({
  holds: true,
  message,
}));

answers('namesBlocker', (history) => happened(namesBlocker(history, 'ns')), namespace(1), [
  ['held', 'conditions name the pod and its finalizer', [blocked, namespace(15, pods, finalizer)]],
  ['broken', 'they leave out the finalizer', [blocked, namespace(15, pods)], 'pods. has 1 instance'],
  ['broken', 'they are false', [blocked, namespace(15, { ...pods, holds: false })], 'none of them true'],
  ['broken', 'there are none', blocked, 'no conditions'],
  ['not exercised', 'nothing blocks it', []],
]);

const claim = 'PersistentVolumeClaim';

answers('claimGoes', (history) => happened(claimGoes(history, 'data', ms(10))), object(1, claim, 'data'), [
  ['held', 'it goes in time', went(12, claim, 'data')],
  ['broken', 'it stays', []],
  ['not exercised', 'the watch stays lost', blind('watch', 11)],
]);

const volume = (at, phase, policy) => look(at, 'volume', phase ? { phase, policy } : null, 'data');
const released = (policy) => [volume(2, 'Bound', policy), went(10, claim, 'data')];

answers(
  'volumeReclaimed',
  (history) => happened(volumeReclaimed(history, 'data')),
  [],
  [
    ['held', 'Delete removes it', [released('Delete'), volume(12)]],
    ['held', 'Retain releases it', [released('Retain'), volume(12, 'Released', 'Retain')]],
    ['broken', 'Delete leaves it', [released('Delete'), volume(40, 'Released', 'Delete')], 'it is Released'],
    ['broken', 'Retain removes it', [released('Retain'), volume(40)], 'it is gone'],
    ['not exercised', 'the claim never went', volume(2, 'Bound', 'Delete'), 'never went'],
    ['not exercised', 'the volume was never seen', went(10, claim, 'data'), 'never seen'],
  ],
);
