import { assertAt, expect, podOf, rules, scenario, seconds } from '../../helpers/scenario/index.js';
import { podLifecycle } from '../sources.js';

export default scenario('delete a pod during its init container', { seconds: 15 }, async ({ witness }) => {
  // It exits with 0, which would ordinarily be the cue to start the app.
  const pod = await witness.start({ init: [{ name: 'init', exitSeconds: 6 }] }, 'init');
  await pod.delete();
  await pod.lifeOnceDead('init');
  await pod.gone();
  await pod.allLivesOnceDead();
}).check(
  'startup.init-container',
  'When a pod is deleted while an init container runs, that container is stopped gracefully, and the app never starts.',
  {
    basis: 'P',
    source: podLifecycle('pod-termination'),
    consequence: 'A migration is killed half-way, or an app starts that nobody wants.',
  },
  (_, history) => {
    const pod = podOf(history).needsPeriod(seconds(15));
    expect(pod.life('init')).to.have.receivedTerm();
    expect(pod.life('init')).to.have.exitedByItself();
    const shown = pod
      .states()
      .some(({ state }) => state.containers.some(({ name, startedAt }) => name === 'main' && startedAt));
    const [app] = pod.lives('main');
    assertAt({ lane: pod.lane, from: app?.start }, !shown && !app, 'The app started after its pod had been deleted.');
    expect(rules.podGoes(pod)).to.have.happened();
  },
);
