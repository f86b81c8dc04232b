// An explanation as text and as JSON. All that a cluster wrote stays text, in a terminal and in a shell.
import { stripVTControlCharacters } from 'node:util';
import { quote } from 'shlex';
import type { KubeObject } from '../kube/objects.js';
import { redact } from '../support/redact.js';
import { type Cause, type Explanation, type Link, type Step, causesOf, firstOfEach, isEntry } from './explanation.js';

const most = { steps: 3, unseen: 5, characters: 600, charactersUnseen: 1500 };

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

interface JsonObject {
  kind: string;
  name: string;
  namespace: string | null;
}

interface JsonEntry {
  cause: Cause;
  finding: JsonLink;
  objects: JsonObject[];
  steps: JsonStep[];
}

/** What `--json` prints. docs/why.md promises this shape. */
export interface JsonExplanation {
  formatVersion: 1;
  object: JsonObject;
  found: boolean;
  healthy: boolean;
  causes: Cause[];
  finding: JsonLink;
  steps: JsonStep[];
  entries: JsonEntry[];
  unseen: string[];
}

export function toJson({ object, found, healthy, finding, unseen, context }: Explanation): JsonExplanation {
  const entries = (finding.because ?? []).filter(isEntry).map((entry) => ({
    cause: causesOf(entry)[0]?.cause ?? 'unknown',
    finding: jsonLink(entry),
    objects: entry.objects.map(jsonObject),
    steps: stepsOf(entry, context),
  }));
  return {
    formatVersion: 1,
    object: { ...object, namespace: object.namespace ?? null },
    found,
    healthy,
    causes: [...new Set(causesOf(finding).flatMap(({ cause }) => cause ?? []))],
    finding: jsonLink(finding),
    steps: entries.length > 0 ? entries.flatMap(({ steps }) => steps) : stepsOf(finding, context),
    entries,
    unseen: unseen.map((gap) => plain(gap, most.charactersUnseen)),
  };
}

function jsonLink({ says, cause, because = [] }: Link): JsonLink {
  return { says: plain(says), cause: cause ?? null, because: because.map(jsonLink) };
}

function jsonObject({ kind, metadata }: KubeObject): JsonObject {
  return { kind, name: metadata.name, namespace: metadata.namespace ?? null };
}

/** The chain to each cause, what could not be looked at, then the next step. An entry has its own steps under it. */
export function formatExplanation({ finding, unseen, context }: Explanation): string {
  const stepLines = (link: Link): string[] => stepsOf(link, context).slice(0, most.steps).map(stepLine);
  const chain = (link: Link): string[] => {
    const below = [...(link.because ?? []).flatMap(chain), ...(isEntry(link) ? stepLines(link) : [])];
    return [plain(link.says), ...below.map((line) => `  ${line}`)];
  };
  return [
    ...chain(finding),
    ...unseen.slice(0, most.unseen).map((gap) => `Could not look at ${plain(gap, most.charactersUnseen)}`),
    ...(unseen.length > most.unseen ? [`Could not look at ${unseen.length - most.unseen} more things.`] : []),
    ...(finding.because?.some(isEntry) ? [] : stepLines(finding)),
  ].join('\n');
}

function stepLine({ advice, command, node }: JsonStep, index: number): string {
  return [index === 0 ? 'Next:' : 'Also:', advice, node && `On ${node}:`, ...(command ?? []).map(shellWord)]
    .filter(Boolean)
    .join(' ');
}

/** One for each kind of cause, the most pressing first. */
function stepsOf(finding: Link, context: string | undefined): JsonStep[] {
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
