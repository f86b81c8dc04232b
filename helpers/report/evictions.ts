import type { Evicted } from '../history/results.js';

/** What became of a pod that `--drain` evicted, in a sentence or two. */
export function describeEvicted({ node, namespace, name, unsure, workload, boundData, after }: Evicted): string {
  const evicted = `--drain ${unsure ? 'may have evicted' : 'evicted'} ${namespace}/${name} from ${node}.`;
  const data = boundData.length > 0 ? ` It kept data there: ${boundData.join('; ')}.` : '';
  if (!workload || !after) return `${evicted}${data} It was not followed further.`;
  const { pods, ready, readyOn, problem } = after;
  const where = readyOn.length > 0 ? `, on ${readyOn.join(', ')}` : '';
  const without = boundData.length > 0 && ready > 0 && !readyOn.includes(node) ? ', WITHOUT THAT DATA' : '';
  return `${evicted}${data} ${workload} now has ${ready} of ${pods} pods ready${where}${without}${problem ? `: ${problem}` : ''}.`;
}
