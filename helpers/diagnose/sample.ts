// Bounds the work and the output, however many objects there are.
import type { KubeObject } from '../kube/objects.js';
import { type Finding, causesOf } from './explanation.js';
import type { Inquiry } from './inquiry.js';

/** Of each kind. */
export const most = { examined: 8, shown: 3, nodes: 8 };

/** Examines the first few objects and shows fewer, those with different causes first. */
export async function sample<T extends KubeObject>(
  inquiry: Inquiry,
  objects: T[],
  examine: (object: T) => Promise<Finding>,
  matters: (finding: Finding) => boolean = () => true,
): Promise<Finding[]> {
  const kind = objects[0]?.kind ?? '';
  if (objects.length > most.examined)
    inquiry.couldNotSee(`${objects.length - most.examined} more ${kind}s closely`, 'there are too many');
  const findings = (await Promise.all(objects.slice(0, most.examined).map(examine))).filter(matters);
  const causes = findings.map((finding) => causesOf(finding)[0]?.cause);
  const novel = findings.filter((_, index) => causes.indexOf(causes[index]) === index);
  const shown = [...new Set([...novel, ...findings])].slice(0, Math.max(most.shown, novel.length));
  const more = findings.length - shown.length;
  return more > 0
    ? [...shown, { says: `${more} more of the ${kind}s examined ${more > 1 ? 'have' : 'has'} one of these causes.` }]
    : shown;
}
