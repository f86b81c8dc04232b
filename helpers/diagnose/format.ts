// An explanation as text and as JSON. All that a cluster wrote stays text, in a terminal and in a shell.
import { stripVTControlCharacters } from 'node:util';
import { quote } from 'shlex';
import { redact } from '../support/redact.js';
import { type Cause, type Explanation, type Link, type Step, causesOf, firstOfEach } from './explanation.js';

const most = { steps: 3, unseen: 5, characters: 600 };

interface JsonLink {
  says: string;
  cause: Cause | null;
  because: JsonLink[];
}

interface JsonStep {
  cause: Cause;
  advice: string;
  command: string[] | null;
  node: string | null;
}

/** What `--json` prints. docs/why.md promises this shape. */
export interface JsonExplanation {
  formatVersion: 1;
  object: { kind: string; name: string; namespace: string | null };
  found: boolean;
  healthy: boolean;
  causes: Cause[];
  finding: JsonLink;
  steps: JsonStep[];
  unseen: string[];
}

export function toJson(explanation: Explanation): JsonExplanation {
  const { object, found, healthy, finding, unseen } = explanation;
  const link = ({ says, cause, because = [] }: Link): JsonLink => ({
    says: plain(says),
    cause: cause ?? null,
    because: because.map(link),
  });
  return {
    formatVersion: 1,
    object: { ...object, namespace: object.namespace ?? null },
    found,
    healthy,
    causes: [...new Set(causesOf(finding).flatMap(({ cause }) => cause ?? []))],
    finding: link(finding),
    steps: stepsOf(explanation),
    unseen: unseen.map((gap) => plain(gap)),
  };
}

/** The chain to each cause, what could not be looked at, then the next step. */
export function formatExplanation(explanation: Explanation): string {
  const { finding, steps, unseen } = toJson(explanation);
  const chain = ({ says, because }: JsonLink, depth: number): string[] => [
    '  '.repeat(depth) + says,
    ...because.flatMap((link) => chain(link, depth + 1)),
  ];
  const line = ({ advice, command, node }: JsonStep, index: number): string =>
    [index === 0 ? 'Next:' : 'Also:', advice, node && `On ${node}:`, ...(command ?? []).map(shellWord)]
      .filter(Boolean)
      .join(' ');
  return [
    ...chain(finding, 0),
    ...unseen.slice(0, most.unseen).map((gap) => `Could not look at ${gap}`),
    ...(unseen.length > most.unseen ? [`Could not look at ${unseen.length - most.unseen} more things.`] : []),
    ...steps.slice(0, most.steps).map(line),
  ].join('\n');
}

/** One for each kind of cause, the most pressing first. */
function stepsOf({ finding, context }: Explanation): JsonStep[] {
  const advised = causesOf(finding).flatMap(({ cause, next }) => (cause && next ? { cause, next } : []));
  const written = (cause: Cause, { advice, kubectl, onNode, ifRefused }: Step): JsonStep[] => {
    const command = kubectl ? ['kubectl', ...(context ? ['--context', context] : []), ...kubectl] : onNode?.command;
    const step = {
      cause,
      advice: plain(advice, Infinity),
      command: command?.map(redact) ?? null,
      node: onNode ? plain(onNode.node) : null,
    };
    return [step, ...(ifRefused ? written(cause, ifRefused) : [])];
  };
  return firstOfEach(advised, ({ cause }) => cause).flatMap(({ cause, next }) => written(cause, next));
}

/** A path may hold any character. Dropping one would name another file, so it is spelled out in bytes. */
function shellWord(word: string): string {
  if (/^[ -~]*$/.test(word)) return quote(word);
  const bytes = (character: string): string => Buffer.from(character).toString('hex').replace(/../g, '\\x$&');
  return `$'${word.replace(/[^\w./~-]/gu, bytes)}'`;
}

/** One line, without credentials or anything that a terminal would obey. An error's cause is at its end, so that stays. */
function plain(text: string, limit = most.characters): string {
  const line = redact(stripVTControlCharacters(text))
    .replace(/[\s\p{Cc}\p{Bidi_Control}]+/gu, ' ')
    .trim();
  return line.length > limit ? `${line.slice(0, limit / 2)}…${line.slice(-limit / 2)}` : line;
}
