import { stripVTControlCharacters } from 'node:util';

export interface Cause {
  /** The message, with what differs from run to run masked. */
  cause: string;
  count: number;
  /** One message as it was written, and the run that it came from. */
  example: string;
  examplePath: string;
}

const mostCharacters = 400;
const mostCauses = 50;
const otherCauses = '(other causes)';

/** The letters and digits of the suffixes that Kubernetes generates: it leaves out vowels and their look-alikes. */
const generated = '[bcdfghjklmnpqrstvwxz2456789]';
const timeUnit = '(?:ns|µs|us|ms|s|m|h|min|seconds?|minutes?)';

/** Other numbers stay: exit code 137 and exit code 1 are different causes. */
const masks: [RegExp, string][] = [
  [/\b\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(?:\.\d+)?(?:Z| ?[+-]\d\d:?\d\d(?: UTC)?)?/g, '<time>'],
  [/(?:\b[A-Z][a-z]{2} +\d\d? |\b\d\d\/\d\d\/\d\d |\b[IWEF]\d{4} )?\b\d\d:\d\d:\d\d(?:\.\d+)?(?!:\w)/g, '<time>'],
  [/\b[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}\b/gi, '<id>'],
  [/\b\d{1,3}(?:\.\d{1,3}){3}(?:[:/]\d+)?\b/g, '<address>'],
  [
    /\[[\da-f:]*:[\da-f]*\]:\d+|(?<![\w:])(?:[\da-f]{1,4}::?){2,7}[\da-f]{1,4}\b|\b[\da-f]{1,4}::[\da-f]{1,4}\b/gi,
    '<address>',
  ],
  [/\b0x[\da-f]+\b/gi, '<address>'],
  [/\b(?=[a-f]*\d)[\da-f]{12,}\b/g, '<id>'],
  [new RegExp(String.raw`(?<![\w.-])-?(?:\d+(?:\.\d+)? ?${timeUnit})+\b`, 'g'), '<duration>'],
  [/\b(pod|node|namespace|container|sandbox|claim|volume)(s? )"[^"\s]+"/gi, '$1$2"<name>"'],
  [/(?<![\w-])[\w-]*-(?:worker\d*|control-plane\d*)\b/g, '<name>'],
  [new RegExp(String.raw`(?<![\w-])(?:\w+-)+(?:[a-z]*\d\w*|${generated}{5}|<id>)(?:-\w+)*(?![\w-])`, 'g'), '<name>'],
  [/(\.\w{1,4}):\d+\b/g, '$1:<line>'],
  [/\b\d{4,}\b/g, '<number>'],
];

export function maskMessage(message: string): string {
  return masks.reduce((text, [pattern, mask]) => text.replace(pattern, mask), excerpt(message)) || '(no message)';
}

function excerpt(message: string): string {
  const text = stripVTControlCharacters(message.slice(0, 4 * mostCharacters))
    .replace(/\s+/g, ' ')
    .trim();
  // Cut between words, since half a name would escape its mask.
  return text.length > mostCharacters ? `${text.slice(0, mostCharacters).replace(/ \S*$/, '')} …` : text;
}

/** One test's failures by cause. */
export class Causes {
  private readonly groups = new Map<string, Cause>();

  add(message: string, path: string): void {
    const masked = maskMessage(message);
    const key = this.groups.has(masked) || this.groups.size < mostCauses ? masked : otherCauses;
    const group = this.groups.get(key);
    if (group) group.count++;
    else {
      // A substring keeps its whole file in memory; a clone does not.
      const first = structuredClone({ cause: key, count: 1, example: excerpt(message), examplePath: path });
      this.groups.set(first.cause, first);
    }
  }

  commonestFirst(): Cause[] {
    return [...this.groups.values()].sort((a, b) => b.count - a.count);
  }
}
