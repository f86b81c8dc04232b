import { modelOf } from '../../model/model.js';
import type { PodHistory } from '../../model/pod.js';
import { eachPod, generalRule, inWay } from '../general-rule.js';
import { namespaceGoes } from '../objects.js';
import { docs } from '../sources.js';
import { type Waited, happened, latestOf } from '../waits.js';

export default generalRule({
  name: 'namespace-goes',
  guarantee: 'A deleted namespace goes once its pods have.',
  source: docs('tasks/administer-cluster/namespaces/#deleting-a-namespace'),
  consequence: 'Its name cannot be used again, and whatever waits for it hangs.',
  // Someone else's namespace may hold objects with finalizers of their own.
  needs: ['witness'],
  heading: 'Deleted namespaces did not go',
  judge: eachPod((pod) => {
    const wait = pod.gone && namespaceWait(pod);
    return wait ? [inWay('stays', happened(wait))] : [];
  }),
});

/** Nothing unless the attempt deleted the pod's namespace, and every other pod in it has gone too. */
export function namespaceWait({ history, namespace = '' }: PodHistory): Waited | undefined {
  const deleted = history.done('delete').find(({ kind, name }) => kind === 'Namespace' && name === namespace);
  const pods = modelOf(history).apiPods.filter((pod) => pod.namespace === namespace);
  const gone = pods.flatMap((pod) => pod.gone ?? []);
  if (!deleted || gone.length < pods.length) return undefined;
  return namespaceGoes(history, namespace, { from: latestOf(deleted, ...gone) });
}
