import leven from 'leven';
import type { z } from 'zod';
import { redact } from '../support/redact.js';
import { type Path, isMapping, shapesAt } from './json-schema.js';
import { type Settings, disruptions, settingsSchema } from './schema.js';

export interface Mistake {
  path: Path;
  message: string;
}

const typeNames: Record<string, string> = {
  string: 'text',
  number: 'a number',
  int: 'a whole number',
  boolean: 'true or false',
  array: 'a list',
  object: 'keys with values, as "key: value"',
  record: 'keys with values, as "key: value"',
};

/** Everything that the schema has against these values. */
export function schemaMistakes(values: unknown): Mistake[] {
  const issues = settingsSchema.safeParse(values, { error: wanted, reportInput: true }).error?.issues ?? [];
  return issues.flatMap((issue): Mistake[] => {
    const { path, input, message } = issue;
    if (issue.code === 'unrecognized_keys') return issue.keys.map((key) => unknownKey(path, key));
    if (input === undefined) return [{ path, message: 'is missing.' }];
    return [{ path, message: `${message}, not ${quote(input)}.${hint(issue)}` }];
  });
}

/** Settings that are each valid and cannot hold together. `name` gives a key as the user would write it. */
export function contradictions(values: Record<string, unknown>, name: (key: keyof Settings) => string): Mistake[] {
  const given = (...keys: (keyof Settings)[]): string[] =>
    keys.filter((key) => (Array.isArray(values[key]) ? values[key].length > 0 : Boolean(values[key])));
  const blame = (keys: string[], message: string): Mistake[] => keys.map((key) => ({ path: [key], message }));
  const misplaced =
    values.context === undefined && !values.inCluster
      ? blame(
          given('kubeconfig', 'nodes', 'drain'),
          'is for an existing cluster. Name one with --context; podlife never uses the current context unasked.',
        )
      : blame(
          given('kubernetesVersion', 'image', 'kindConfig', 'setup', 'engine', 'runtime', 'load', 'keep'),
          `is for a new cluster, but ${name(values.inCluster ? 'inCluster' : 'context')} names an existing one. Drop one of them.`,
        );
  const noCommand = values.nodeDriver === 'command' && values.command === undefined;
  return [
    ...misplaced,
    ...blame(
      values.inCluster ? given('context', 'kubeconfig') : [],
      `cannot go with ${name('inCluster')}, which uses the pod's service account. Drop one of them.`,
    ),
    ...blame(
      values.out ? given('keepRuns') : [],
      `prunes podlife-runs, but ${name('out')} puts the run elsewhere. Drop one of them.`,
    ),
    ...blame(noCommand ? ['nodeDriver'] : [], 'the command driver needs command.exec in the configuration file.'),
  ];
}

function wanted(issue: z.core.$ZodRawIssue): string | undefined {
  switch (issue.code) {
    case 'invalid_type':
      return `must be ${typeNames[issue.expected] ?? issue.expected}`;
    case 'invalid_value':
      return `must be one of ${issue.values.join(', ')}`;
    case 'too_big':
      return `must be at most ${issue.maximum}`;
    case 'too_small':
      if (issue.origin !== 'number') return 'must hold something';
      return `must be ${issue.inclusive ? 'at least' : 'more than'} ${issue.minimum}`;
    case 'invalid_format':
      return issue.format === 'url' ? 'must be an http or https address' : undefined;
    default:
      return undefined;
  }
}

function hint(issue: z.core.$ZodIssue): string {
  const { input, path } = issue;
  if (issue.code === 'invalid_value') return suggest(String(input), issue.values.map(String));
  if (path[0] === 'allowDisruption' && Array.isArray(input)) {
    const unknown: unknown = input.find((kind) => !disruptions.some((known) => known === kind));
    return typeof unknown === 'string' ? suggest(unknown, disruptions) : '';
  }
  if (path[0] === 'budgets' && path.length > 1 && issue.code === 'invalid_type') return ' Give seconds, with no unit.';
  const braces = isMapping(input) && Object.values(input).includes(null);
  return braces && shapesAt(path)[0]?.type === 'string' ? ' Put a value that starts with { in quotes.' : '';
}

function unknownKey(parent: Path, key: string): Mistake {
  const keysAt = (path: Path): string[] => Object.keys(shapesAt(path)[0]?.properties ?? {});
  const homes = [[], ...keysAt([]).map((section) => [section])];
  const home = homes.find((path) => keysAt(path).includes(key));
  const moved = home && ` It belongs ${home[0] ? `under ${home[0]}` : 'at the top level'}.`;
  const listed = parent.length > 0 ? ` The keys here are ${keysAt(parent).join(', ')}.` : '';
  return { path: [...parent, key], message: `no such key.${moved ?? (suggest(key, keysAt(parent)) || listed)}` };
}

/** For an object that a suite wrote. `what` begins the message. */
export function refuseUnknownKeys(what: string, given: object, keys: string[]): void {
  const key = Object.keys(given).find((each) => !keys.includes(each));
  if (key !== undefined)
    throw new Error(`${what} has no key "${key}".${suggest(key, keys) || ` Its keys are ${keys.join(', ')}.`}`);
}

function suggest(typed: string, candidates: readonly string[]): string {
  const plain = (word: string): string =>
    word
      .slice(0, 64)
      .toLowerCase()
      .replace(/[\s_-]/g, '');
  const [best] = candidates
    .map((candidate) => ({ candidate, distance: leven(plain(typed), plain(candidate)) }))
    .filter(
      ({ candidate, distance }) => distance <= Math.max(2, candidate.length / 4) && distance < candidate.length - 1,
    )
    .sort((a, b) => a.distance - b.distance);
  return best ? ` Did you mean ${best.candidate}?` : '';
}

function quote(value: unknown): string {
  const text = redact(JSON.stringify(value));
  return text.length > 60 ? `${text.slice(0, 60)}…` : text;
}
