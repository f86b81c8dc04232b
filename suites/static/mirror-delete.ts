import { assertAt, podOf, premise, rules, scenario, tolerances } from '../../helpers/scenario/index.js';
import { docs } from '../sources.js';

export default scenario(
  'delete the mirror of a static pod',
  { needs: ['static-pods'], disrupts: ['files'], seconds: 20 },
  async ({ node }) => {
    const pod = await node.staticPod({ version: 'only', graceSeconds: 2 });
    await pod.ready();
    await pod.deleteMirror();
    await pod.lifeAfter(tolerances.termDelay.ms / 1000 + 1);
  },
).check(
  'static.mirror-delete',
  "Deleting a static pod's mirror pod leaves the static pod running.",
  {
    basis: 'P',
    source: docs('tasks/configure-pod-container/static-pod/#behavior-of-static-pods'),
    consequence: 'Anyone who may delete pods can restart the control plane.',
  },
  (_, history) => {
    const pod = podOf(history);
    const deleted = rules.deleteOf(history, 'Pod', pod.name);
    const [life, ...later] = pod.lives();
    premise(life, 'The static pod never ran.');
    assertAt(
      { lane: life.lane, from: life.term ?? life.lastSeen },
      life.term === undefined && life.death === undefined && later.length === 0,
      'The process was stopped after its mirror pod was deleted.',
    );
    premise(
      life.lastSeen > deleted.at + tolerances.termDelay.ms,
      'The process was not watched for as long as a TERM can take.',
    );
    premise(
      !life.outages?.some(({ to }) => to > deleted.earliest),
      'The API did not answer, so the kubelet may not have heard of the delete.',
    );
    premise(pod.gone, 'The mirror pod was not seen to go.');
    return 'The mirror pod went, and the process ran on.';
  },
);
