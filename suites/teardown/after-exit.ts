import { expect, formatSeconds, marksOf, podOf, premise, scenario, seconds } from '../../helpers/scenario/index.js';
import { podLifecycle } from '../sources.js';

export default scenario(
  'delete a pod that keeps sending traffic',
  { seconds: 25, pods: 2 },
  async ({ witness, urlOf, until }) => {
    const peer = await witness.start({ name: 'peer', serves: true });
    const pod = await witness.start({ exitSeconds: 12, dials: { peer: await urlOf(peer) } });
    await until('the pod to reach its peer', () =>
      pod.lives().some((life) => marksOf(life, 'network').some(({ detail }) => detail === 'ok')),
    );
    await pod.delete();
    await pod.lifeOnceDead();
  },
).check(
  'teardown.after-exit',
  "A deleted pod's network stays up until its process exits.",
  {
    basis: 'I',
    source: podLifecycle('pod-termination-flow'),
    consequence: 'A draining app cannot finish its requests or hand over its work.',
  },
  (_, history) => {
    const life = podOf(history).needsPeriod(seconds(15)).life();
    const { stopAskedEarliest: stopAsked, term, lastSeen } = life;
    premise(stopAsked !== undefined && term !== undefined, 'The pod got no TERM.');
    premise(life.death !== undefined, 'The pod was not watched until its death.');
    const rounds = marksOf(life, 'network').filter(({ at }) => at > stopAsked);
    const failures = rounds.filter(({ detail }) => detail !== 'ok');
    premise(
      failures.length === 0 || life.stalls.every(({ to }) => to < stopAsked),
      'The machine stalled while the pod drained.',
    );
    expect(
      failures.map(({ at, detail }) => `${formatSeconds(at - stopAsked)} after the delete: ${detail}`),
    ).to.have.none('The draining pod lost its network', {
      lane: life.lane,
      from: failures[0]?.at,
      to: failures.at(-1)?.at,
    });
    const last = rounds.at(-1)?.at ?? 0;
    premise(last > (term + lastSeen) / 2, 'The pod sent no traffic in the second half of its drain.');
    return `Traffic flowed ${formatSeconds(last - term)} after TERM, ${formatSeconds(lastSeen - last)} before the exit.`;
  },
);
