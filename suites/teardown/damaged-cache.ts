import { expectSigned, podOf, premise, rules, scenario } from '../../helpers/scenario/index.js';
import { containerd } from '../sources.js';
import { goneUnlessStuck, isStuckOn } from '../stuck.js';

const unreadable = /cached result/;

export default scenario(
  "empty a pod's CNI result file, and delete the pod",
  { needs: ['runtime-socket', 'tool:curl'], disrupts: ['files'], seconds: 95 },
  async ({ witness, node, watchFor }) => {
    await node.raiseCniVersion();
    const pod = await witness.start({ graceSeconds: 2 });
    pod.expectTeardownErrors();
    await node.emptyCniResult(pod);
    await pod.delete();
    await goneUnlessStuck({ node, watchFor }, pod, unreadable);
  },
).check(
  'teardown.damaged-cache',
  "A CNI result file emptied by a crash does not block the teardown of its pod's network.",
  {
    basis: 'I',
    source: containerd(8197),
    consequence: 'After a power cut, pods stay Terminating and keep their addresses until someone finds the file.',
  },
  (_, history) => {
    const pod = podOf(history);
    const [emptied] = history.done('empty-cni-result');
    premise(
      emptied?.answer.files.length && emptied.at <= (pod.stopAsked?.earliest ?? -Infinity),
      'No file was emptied before the delete.',
    );
    expectSigned(
      rules.podGoes(pod),
      isStuckOn(pod, unreadable) && 'Each teardown failed on the emptied file',
    ).to.have.happened();
    rules.needsResultRead(emptied.answer);
    const raised = history.done('change').length > 0 ? ", to which podlife raised the network's configuration" : '';
    return `The pod went, at CNI ${emptied.answer.cniVersions?.join(' and ') ?? ''}${raised}.`;
  },
);
