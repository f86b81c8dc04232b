import { expect, scenario, seconds } from '../../helpers/scenario/index.js';
import { podLifecycle } from '../../helpers/scenario/sources.js';

const graceSeconds = 12;

export default scenario(
  'delete a pod whose three containers ignore TERM',
  { seconds: 20, pods: 2 },
  async ({ witness }) => {
    const others = ['second', 'third'].map((name) => ({ name, onTerm: 'linger' as const }));
    const pod = await witness.start({ onTerm: 'linger', graceSeconds, others });
    await pod.delete();
    return { lives: await Promise.all(['main', 'second', 'third'].map((name) => pod.lifeOnceDead(name))) };
  },
).check(
  'termination.shared-period',
  'The ordinary containers of a pod share one period.',
  {
    basis: 'P',
    source: podLifecycle('pod-termination-flow'),
    consequence: 'A pod takes several periods to stop, or its later containers get none.',
  },
  ({ lives }) => {
    const firstTerm = { at: Math.min(...lives.map(({ term }) => term ?? Infinity)), name: 'first TERM' };
    for (const life of lives) expect(life).to.have.receivedTerm();
    for (const life of lives)
      expect(life).to.have.lived(firstTerm, { atLeast: seconds(graceSeconds), atMost: seconds(graceSeconds) });
  },
);
