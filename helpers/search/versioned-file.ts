import { z } from 'zod';
import { Refusal, messageOf } from '../support/exit.js';
import { readBounded } from '../support/read-bounded.js';

const mostMistakesShown = 10;

/** Reads a JSON file that a hunt wrote. A refusal says what is wrong with it. */
export function readVersioned<T>(file: string, what: string, mostBytes: number, schema: z.ZodType<T>): T {
  const refuse = (why: string): Refusal => new Refusal(`The ${what} ${file} cannot be used: ${why}`);
  const text = readBounded(file, what, mostBytes);
  if (text.trim() === '') throw refuse('it is empty.');
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch (error) {
    throw refuse(`it is not JSON, or it is cut short. ${messageOf(error)}`);
  }
  const version = z.object({ formatVersion: z.unknown() }).safeParse(value).data?.formatVersion;
  if (version === undefined) throw refuse('it has no formatVersion, so no hunt wrote it.');
  if (typeof version !== 'number') throw refuse('its formatVersion must be a number, without quotes.');
  if (version !== 1) throw refuse(`its format version is ${version}; upgrade podlife to read it.`);
  const { data, error } = schema.safeParse(value);
  if (!error) return data;
  const mistakes = error.issues.map(({ path, message }) => `${z.core.toDotPath(path) || 'the file'}: ${message}`);
  throw refuse(['', ...mistakes.slice(0, mostMistakesShown)].join('\n  '));
}
