// The last pass over an explanation: no step is advised that the API is known to refuse.
import type { Link, Step } from '../explanation.js';
import type { Inquiry } from '../inquiry.js';
import { firstFew } from '../wording.js';
import { type Blockers, blockersOf } from './refusals.js';

/** Puts each blocker, with its own step, in place of the step that it would refuse. */
export async function withoutRefusedSteps<T extends Link>(inquiry: Inquiry, link: T): Promise<T> {
  const { next, because = [] } = link;
  const guarded = (links: Link[]): Promise<Link[]> =>
    Promise.all(links.map((each) => withoutRefusedSteps(inquiry, each)));
  const [links, blockers] = await Promise.all([guarded(because), next?.change && blockersOf(inquiry, next.change)]);
  if (!next || !blockers) return { ...link, because: links };
  if (blockers.refusing.length === 0) return { ...link, because: links, next: withWarning(next, blockers) };
  // The recursion ends: webhooks review a change to a CRD, only policies one to a webhook, and nothing one to a binding.
  return { ...link, because: [...links, ...(await guarded(blockers.refusing.slice(0, 3)))], next: undefined };
}

function withWarning(step: Step, { undecided, namespace }: Blockers): Step {
  const [first, ...others] = undecided;
  if (!first) return step;
  const reviewers = firstFew(undecided.map(({ title }) => `the ${title}`));
  const overrule =
    others.length === 0
      ? first.overrule({ unreachable: false, namespace })
      : { advice: 'Its answer says which did, and why.' };
  return {
    ...step,
    advice: `${step.advice.replace(/:$/, '.')} This may be refused by ${reviewers}, whose answer cannot be known by reading:`,
    ifRefused: { ...overrule, advice: `If that is refused: ${overrule.advice}` },
  };
}
