import { stripVTControlCharacters } from 'node:util';
import { join } from 'shlex';
import { redact } from '../history/redact.js';

export type Cause =
  | 'dead-mount'
  | 'hung-mount'
  | 'still-mounted'
  | 'node-down'
  | 'api-service'
  | 'network-teardown'
  | 'no-default-route'
  | 'finalizer'
  | 'unschedulable'
  | 'image'
  | 'missing-object'
  | 'volume-setup'
  | 'sandbox'
  | 'container'
  | 'crash-loop'
  | 'failed'
  | 'not-ready'
  | 'claim-in-use'
  | 'storage-class'
  | 'provisioning'
  | 'volume-bound'
  | 'grace-period'
  | 'unknown';

export interface Step {
  advice: string;
  /** The arguments of a kubectl command that goes with it. */
  kubectl?: string[];
}

/** A link in the chain from an object to what is wrong with it. The last link has a cause and a step. */
export interface Finding {
  says: string;
  because?: Finding[];
  cause?: Cause;
  next?: Step;
}

export interface Explanation {
  /** The object was read. False when it does not exist, and when the API would not say. */
  found: boolean;
  /** It was found, and nothing that could be looked at is wrong. */
  healthy: boolean;
  finding: Finding;
  /** What could not be looked at, and why. */
  unseen: string[];
  /** The context that the kubectl commands are for. */
  context?: string;
}

const most = { steps: 3, unseen: 5, characters: 600 };
/** These pass by themselves or follow from another cause, so their steps come last. */
const lesser: (Cause | undefined)[] = ['claim-in-use', 'volume-bound', 'grace-period', 'unknown'];

/** The findings that name a cause, the most pressing first. */
export function causesOf(finding: Finding): Finding[] {
  const all = (each: Finding): Finding[] => [...(each.because ?? []).flatMap(all), ...(each.cause ? [each] : [])];
  return all(finding).sort((a, b) => lesser.indexOf(a.cause) - lesser.indexOf(b.cause));
}

export function isUnwell(finding: Finding): boolean {
  return causesOf(finding).length > 0;
}

/** The chain to each cause, what could not be looked at, then the next step. */
export function formatExplanation({ finding, unseen, context }: Explanation): string {
  const chain = ({ says, because = [] }: Finding, depth: number): string[] => [
    '  '.repeat(depth) + plain(says),
    ...because.flatMap((link) => chain(link, depth + 1)),
  ];
  const causes = causesOf(finding);
  const firstOfEach = causes.filter(({ cause }, index) => causes.findIndex((other) => other.cause === cause) === index);
  const steps = firstOfEach.flatMap(({ next }) => next ?? []).slice(0, most.steps);
  const kubectl = ['kubectl', ...(context ? ['--context', context] : [])];
  return [
    ...chain(finding, 0),
    ...unseen.slice(0, most.unseen).map((gap) => plain(`Could not look at ${gap}`)),
    ...(unseen.length > most.unseen ? [`Could not look at ${unseen.length - most.unseen} more things.`] : []),
    ...steps.map((step, index) => {
      const command = step.kubectl ? ` ${join([...kubectl, ...step.kubectl])}` : '';
      return plain(`${index === 0 ? 'Next' : 'Also'}: ${step.advice}${command}`, Infinity);
    }),
  ].join('\n');
}

/** One line, without credentials or anything that a terminal would obey. An error's cause is at its end, so that stays. */
function plain(text: string, limit = most.characters): string {
  const line = redact(stripVTControlCharacters(text))
    .replace(/[\s\p{Cc}\p{Bidi_Control}]+/gu, ' ')
    .trim();
  return line.length > limit ? `${line.slice(0, limit / 2)}…${line.slice(-limit / 2)}` : line;
}
