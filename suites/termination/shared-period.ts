import { expect, podOf, scenario, seconds } from '../../helpers/scenario/index.js';
import { podLifecycle } from '../sources.js';

const others = ['second', 'third'].map((name) => ({ name, onTerm: 'linger' as const }));
const names = ['main', ...others.map(({ name }) => name)];

export default scenario(
  'delete a pod whose three containers ignore TERM',
  { seconds: 20, pods: 2 },
  async ({ witness }) => {
    const pod = await witness.start({ onTerm: 'linger', graceSeconds: 12, others });
    await pod.delete();
    await Promise.all(names.map((name) => pod.lifeOnceDead(name)));
  },
).check(
  'termination.shared-period',
  'The ordinary containers of a deleted pod share one grace period.',
  {
    basis: 'P',
    source: podLifecycle('pod-termination-flow'),
    consequence: 'A pod takes several grace periods to stop, or its later containers get none.',
  },
  (_, history) => {
    const pod = podOf(history).needsPeriod(seconds(5));
    const lives = names.map((name) => pod.life(name));
    const firstTerm = { at: Math.min(...lives.map(({ term }) => term ?? Infinity)), name: 'first TERM' };
    for (const life of lives) expect(life).to.have.receivedTerm();
    for (const life of lives) expect(life).to.have.lived(firstTerm, { atLeast: pod.periodMs, atMost: pod.periodMs });
  },
);
