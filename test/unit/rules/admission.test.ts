import { expect } from 'chai';
import { podOf } from '../../../helpers/model/pod.js';
import noEarlyKill from '../../../helpers/rules/general/no-early-kill.js';
import { livedAfterTerm } from '../../../helpers/rules/life.js';
import { held } from '../../../helpers/rules/ruling.js';
import { applyCheck } from '../../../helpers/scenario/apply.js';
import { deleted, did, historyOf, life, ms, pod, shown, spec, threw } from '../../support/history.js';
import { answers } from './answers.js';

const main = { name: 'main', role: 'app' };
const hooked = (seconds) => spec({ containers: [{ ...main, preStop: { action: 'exec', seconds } }] });
const capped = (graceSeconds) => pod('pod', { asked: spec({ graceSeconds: 30 }), stored: spec({ graceSeconds }) });
const withProxy = pod('pod', { stored: spec({ containers: [{ name: 'proxy', role: 'app' }, main] }) });
const killedAt = (at) => [deleted(10), life(2, at, { term: 10 })];

function getsItsPeriod(history) {
  const pod = podOf(history).needsPeriod(ms(5));
  return livedAfterTerm(pod.life(), pod.periodMs, pod.periodMs);
}

answers(
  'a check of a period that admission capped',
  getsItsPeriod,
  [],
  [
    ['held', 'it gets the stored period', [capped(5), killedAt(15)]],
    ['broken', 'it gets the period that was asked for', [capped(5), killedAt(40)]],
    [
      'skipped',
      'too little is left',
      [capped(2), killedAt(12)],
      'from 30 s to 2 s, and this check needs at least 5.0 s',
    ],
    ['not exercised', 'no spec was stored', killedAt(15), 'The API never showed pod.'],
  ],
);

answers('noEarlyKill, of a period that admission capped', (history) => noEarlyKill([history]), capped(5), [
  ['held', 'it gets the stored period', killedAt(15)],
  ['broken', 'it gets less', killedAt(11)],
]);

answers(
  'a check of a pod that admission rewrote',
  (history) => podOf(history) && held(),
  [],
  [
    ['held', 'a container was added', withProxy],
    [
      'skipped',
      'a hook was removed',
      pod('pod', { asked: hooked(3), stored: spec() }),
      'it removed the preStop of main',
    ],
    ['skipped', 'a hook was added', pod('pod', { stored: hooked(3) }), 'it added the preStop of main'],
    [
      'skipped',
      'a hook was changed',
      pod('pod', { asked: hooked(3), stored: hooked(1) }),
      'it changed the preStop of main',
    ],
    [
      'skipped',
      'a container was removed',
      pod('pod', { stored: spec({ containers: [] }) }),
      'it removed the container main',
    ],
    [
      'skipped',
      'the restart policy was changed',
      pod('pod', { stored: spec({ restartPolicy: 'Never' }) }),
      'from Always to Never',
    ],
    [
      'skipped',
      "a hook of its Deployment's was removed",
      [did(1, { op: 'create', kind: 'Deployment', name: 'web', asked: hooked(3) }), pod('pod', { owner: 'web' })],
      'it removed the preStop',
    ],
  ],
);

describe('admission', () => {
  it("adds a container whose start is not the pod's own", () => {
    const started = (name) => podOf(historyOf(withProxy, shown(3, { containers: [{ name, startedAt: ms(2) }] })));
    expect(started('proxy')).to.deep.include({ addedContainers: ['proxy'], shownStarted: false });
    expect(started('main').shownStarted).to.equal(true);
  });

  it('is named when a scenario with a capped period throws', () => {
    const { verdict, message } = applyCheck(() => 'unreached', historyOf(capped(5), threw(20)));
    expect(verdict).to.equal('inconclusive');
    expect(message).to.include('Admission changed the grace period of pod from 30 s to 5 s.');
  });
});
