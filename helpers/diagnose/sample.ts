// Bounds the work and the output, however many objects there are.
import type { KubeObject } from '../kube/objects.js';
import { type Link, causesOf } from './explanation.js';
import type { Inquiry } from './inquiry.js';

/** Of each kind. */
export const most = { examined: 8, shown: 3, nodes: 8 };

/** Examines the first few objects and shows fewer, those with different causes first. */
export async function sample<T extends KubeObject>(
  inquiry: Inquiry,
  objects: T[],
  examine: (object: T) => Promise<Link>,
  matters: (link: Link) => boolean = () => true,
): Promise<Link[]> {
  const kind = objects[0]?.kind ?? '';
  if (objects.length > most.examined)
    inquiry.couldNotSee(`${objects.length - most.examined} more ${kind}s closely`, 'there are too many');
  const links = (await Promise.all(objects.slice(0, most.examined).map(examine))).filter(matters);
  const causes = links.map((link) => causesOf(link)[0]?.cause);
  const novel = links.filter((_, index) => causes.indexOf(causes[index]) === index);
  const shown = [...new Set([...novel, ...links])].slice(0, Math.max(most.shown, novel.length));
  const more = links.length - shown.length;
  return more > 0
    ? [...shown, { says: `${more} more of the ${kind}s examined ${more > 1 ? 'have' : 'has'} one of these causes.` }]
    : shown;
}
