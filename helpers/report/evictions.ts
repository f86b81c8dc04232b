import { lostWithPod } from '../history/operations.js';
import type { Evicted } from '../history/results.js';

/** What became of a pod that `--drain` evicted, in a few sentences. */
export function describeEvicted(pod: Evicted): string {
  const { node, namespace, name, unsure, workload, boundData, after } = pod;
  const evicted = `--drain ${unsure ? 'may have evicted' : 'evicted'} ${namespace}/${name} from ${node}.`;
  const data = boundData.length > 0 ? ` It kept data there: ${boundData.join('; ')}.` : '';
  if (!workload || !after) return `${evicted}${data} It was not followed further.`;
  const { pods, ready, readyOn, problem } = after;
  const where = readyOn.length > 0 ? `, on ${readyOn.join(', ')}` : '';
  const now = `${workload} now has ${ready} of ${pods} pods ready${where}${problem ? `: ${problem}` : ''}.`;
  const stayed = boundData.filter((item) => !item.endsWith(lostWithPod));
  const without =
    stayed.length > 0 && hasMoved(pod)
      ? ` Its replacement runs on another node, WITHOUT THE DATA in ${stayed.join(' and ')}.`
      : '';
  return `${evicted}${data} ${now}${without}`;
}

/** Only a StatefulSet says which pod is the replacement. Of any other workload, a ready pod may be a sibling. */
function hasMoved({ node, workload, after }: Evicted): boolean {
  if (!after) return false;
  const { pods, ready, readyOn, namesakeOn = node } = after;
  if (workload?.startsWith('StatefulSet ')) return namesakeOn !== node;
  return ready > 0 && ready === pods && !readyOn.includes(node);
}
