import { assert, premise, scenario } from '../../helpers/scenario/index.js';
import { docs } from '../../helpers/scenario/sources.js';
import { tolerances } from '../../helpers/scenario/tolerances.js';

export default scenario(
  'delete the mirror of a static pod',
  { needs: ['static-pods'], disrupts: ['files'], seconds: 20 },
  async ({ node }) => {
    const pod = await node.staticPod({ version: 'only', graceSeconds: 2 });
    await pod.ready();
    const deletedAt = await pod.deleteMirror();
    await pod.lifeAfter(tolerances.termDelay.ms / 1000 + 1);
    return { deletedAt, lives: pod.lives() };
  },
).check(
  'static.mirror-delete',
  'Deleting the mirror pod leaves the process alone.',
  {
    basis: 'P',
    source: docs('tasks/configure-pod-container/static-pod/#behavior-of-static-pods'),
    consequence: 'Anyone who may delete pods can restart the control plane.',
  },
  ({ deletedAt, lives: [life, ...later] }) => {
    premise(life, 'The static pod never ran.');
    assert(
      life.term === undefined && life.death === undefined && later.length === 0,
      'The process was stopped after its mirror pod was deleted.',
    );
    premise(
      life.lastSeen > deletedAt + tolerances.termDelay.ms,
      'The process was not watched for as long as a TERM can take.',
    );
    return 'The mirror pod went, and the process ran on.';
  },
);
