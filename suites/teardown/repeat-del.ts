import { expect, scenario } from '../../helpers/scenario/index.js';
import { cniSpec } from '../../helpers/scenario/sources.js';

export default scenario(
  "repeat a deleted pod's DEL",
  { needs: ['cni'], disrupts: ['files'], seconds: 10 },
  async ({ witness, recordCni, node }) => {
    const cni = await recordCni();
    const pod = await witness.start({ hostPort: node.freePort() });
    await pod.delete();
    await cni.tornDown(pod);
    return { dangling: await cni.repeatDel(pod, 'dangling'), empty: await cni.repeatDel(pod, 'empty') };
  },
).check(
  'teardown.repeat-del',
  'The installed plugin accepts a repeated DEL, also with an empty or dangling netns.',
  {
    basis: 'P',
    source: cniSpec('del-remove-container-from-network-or-un-apply-modifications'),
    consequence: 'Runtimes do repeat DEL, above all after a reboot, and the pod then sticks Terminating.',
  },
  ({ dangling, empty }) => {
    expect(dangling).to.have.none('A repeated DEL with a dangling netns failed');
    expect(empty).to.have.none('A repeated DEL with an empty netns failed');
    return 'Both repeats succeeded.';
  },
);
