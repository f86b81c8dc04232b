import { closeSync, openSync, readSync } from 'node:fs';
import { Refusal, messageOf } from './exit.js';
import { decodeText } from './text.js';

/**
 * The text of a file that a user names, or of standard input for `-`. It may be a pipe, whose size is not known. `what`
 * is such as "replay file".
 */
export function readBounded(file: string, what: string, mostBytes: number): string {
  const bytes = Buffer.alloc(mostBytes + 1);
  let length = 0;
  try {
    const descriptor = file === '-' ? 0 : openSync(file, 'r');
    try {
      let count: number;
      do {
        count = readSync(descriptor, bytes, length, bytes.length - length, null);
        length += count;
      } while (count > 0);
    } finally {
      if (descriptor !== 0) closeSync(descriptor);
    }
  } catch (error) {
    throw new Refusal(`Cannot read the ${what} ${file}: ${messageOf(error)}`);
  }
  const limit = mostBytes < 2 ** 20 ? `${mostBytes / 1024} KiB` : `${mostBytes / 2 ** 20} MiB`;
  if (length > mostBytes) throw new Refusal(`The ${what} ${file} is over the limit of ${limit}.`);
  return decodeText(bytes.subarray(0, length));
}
