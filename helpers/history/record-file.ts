/** Reads a record: one attempt's history, as JSON Lines. */
import { readFileSync, statSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { z } from 'zod';
import { decodeText } from '../support/text.js';
import { type Entry, formatVersion } from './entries.js';
import { isWellShaped } from './entry-shapes.js';
import { History, untilEnd } from './history.js';
import type { Beginning } from './record.js';
import { upgradeBeginning, upgradeEntry } from './upgrade/index.js';

/** One attempt, read back. */
export interface Recorded {
  begin: Beginning;
  /** All of it, with its clean-up. */
  whole: History;
  /** As the scenario left it. */
  scenario: History;
  /** What is wrong with the file, such as "line 12 is torn". */
  damage?: string;
  /** Whether that is within the scenario, and not only within its clean-up. */
  scenarioDamaged: boolean;
}

const mostBytes = 256 * 2 ** 20;
const beginning = z.object({
  type: z.literal('begin'),
  formatVersion: z.number(),
  scenario: z.string(),
  repeat: z.int(),
  try: z.int(),
  prefix: z.string(),
  at: z.number(),
});

export function recordPath({ scenario, repeat, try: attempt }: Pick<Beginning, 'scenario' | 'repeat' | 'try'>): string {
  return `records/${scenario}.${repeat}.${attempt}.jsonl`;
}

/** Throws an error that says why the file is not a record. */
export function readRecord(file: string): Recorded {
  const stats = statSync(file);
  if (!stats.isFile()) throw new Error('it is not a regular file');
  if (stats.size > mostBytes) throw new Error(`it is larger than the limit of ${mostBytes / 2 ** 20} MiB`);
  return parseRecord(decodeText(readFileSync(file)));
}

export function parseRecord(text: string): Recorded {
  if (text.trim() === '') throw new Error('it is empty');
  const [first, ...rest] = text
    .split('\n')
    .map((line, index) => ({ line, number: index + 1 }))
    .filter(({ line }) => line.trim() !== '');
  const begin = parseBeginning(first?.line ?? '');
  const entries: Entry[] = [];
  let damage: string | undefined;
  let scenarioDamaged = false;
  for (const { line, number } of rest) {
    const read = parseLine(begin, line, number);
    if (typeof read === 'string') {
      damage ??= read;
      scenarioDamaged ||= !entries.some(({ type }) => type === 'end');
    } else entries.push(...read);
  }
  return { ...recorded(begin, entries), damage, scenarioDamaged };
}

/** For a record of any size. In place of a line that cannot be read, it gives what is wrong with that. */
export async function streamRecord(file: string): Promise<{ begin: Beginning; lines: AsyncIterable<Entry | string> }> {
  if (!statSync(file, { throwIfNoEntry: false })?.isFile()) throw new Error('it is missing');
  const texts = (await open(file)).readLines()[Symbol.asyncIterator]();
  const begin = parseBeginning(String((await texts.next()).value ?? '').trim());
  async function* lines(): AsyncGenerator<Entry | string> {
    let number = 1;
    for await (const line of texts) {
      number += 1;
      if (line.trim() !== '') yield* [parseLine(begin, line, number)].flat();
    }
  }
  return { begin, lines: lines() };
}

function parseLine(begin: Beginning, line: string, number: number): Entry[] | string {
  try {
    const read = upgradeEntry(begin, JSON.parse(line), number);
    if (!read.every(isWellShaped)) throw new TypeError('It lacks what its type has.');
    return read;
  } catch (error) {
    return `line ${number} ${error instanceof SyntaxError ? 'is torn' : 'has the wrong shape'}`;
  }
}

export function recorded(begin: Beginning, entries: Entry[]): Recorded {
  return { begin, whole: new History(begin, entries), scenario: untilEnd(begin, entries), scenarioDamaged: false };
}

function parseBeginning(line: string): Beginning {
  let value: unknown;
  try {
    value = JSON.parse(line);
  } catch {
    throw new Error('its first line is torn, or it is not JSON Lines');
  }
  const begin = beginning.safeParse(value).data;
  if (!begin) throw new Error('it does not start with a "begin" line');
  if (![1, formatVersion].includes(begin.formatVersion))
    throw new Error(`its format version is ${begin.formatVersion}; upgrade podlife to read it`);
  return upgradeBeginning(value as Beginning);
}
