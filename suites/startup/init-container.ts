import { assert, expect, scenario } from '../../helpers/scenario/index.js';
import { podLifecycle } from '../../helpers/scenario/sources.js';

export default scenario('delete a pod during its init container', { seconds: 15 }, async ({ witness }) => {
  // It exits with 0, which would ordinarily be the cue to start the app.
  const pod = await witness.start({ init: [{ name: 'init', exitSeconds: 6 }] }, 'init');
  await pod.delete();
  const init = await pod.lifeOnceDead('init');
  const gone = await pod.gone();
  const appRan =
    (await pod.allLivesOnceDead())?.some(({ container }) => container === 'main') === true ||
    pod.states().some(({ started }) => started.length > 0);
  return { init, gone, appRan };
}).check(
  'startup.init-container',
  'Deletion during init stops it gracefully, and the app never starts.',
  {
    basis: 'P',
    source: podLifecycle('pod-termination'),
    consequence: 'A migration is killed half-way, or an app starts that nobody wants.',
  },
  ({ init, gone, appRan }) => {
    expect(init).to.have.receivedTerm();
    expect(init).to.have.exitedByItself();
    assert(!appRan, 'The app started after its pod had been deleted.');
    expect(gone).to.have.happened();
  },
);
