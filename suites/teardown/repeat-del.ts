import { expect, premise, rules, scenario } from '../../helpers/scenario/index.js';
import { cniSpec } from '../sources.js';

export default scenario(
  "repeat a deleted pod's DEL",
  { needs: ['cni'], disrupts: ['files'], seconds: 10 },
  async ({ witness, recordCni, node }) => {
    const cni = await recordCni();
    const pod = await witness.start({ hostPort: await node.freePort() });
    await pod.delete();
    await cni.tornDown(pod);
    await cni.repeatDel(pod, 'dangling');
    await cni.repeatDel(pod, 'empty');
  },
).check(
  'teardown.repeat-del',
  'The installed CNI plugin accepts a repeated DEL, also with an empty or dangling netns.',
  {
    basis: 'P',
    source: cniSpec('del-remove-container-from-network-or-un-apply-modifications'),
    consequence: 'Runtimes do repeat DEL, above all after a reboot, and the pod then sticks Terminating.',
  },
  (_, history) => {
    const repeats = history.done('repeat-del');
    for (const { netns, answer, pod, at } of repeats)
      expect(answer.errors).to.have.none(
        `A repeated DEL with ${netns === 'empty' ? 'an empty' : 'a dangling'} netns failed`,
        { lane: history.short(pod), from: at },
      );
    rules.needsRealPlugin(history);
    premise(
      repeats.length === 2 && repeats.every((repeat) => rules.replayed(history, repeat)),
      'The repeats did not reach every plugin.',
    );
    return 'Both repeats succeeded.';
  },
);
