import { readFileSync, statSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { parseResults } from '../history/results-file.js';
import { messageOf } from '../support/exit.js';
import { decodeText } from '../support/text.js';
import { type Source, discover } from './discover.js';
import { History } from './history.js';
import { type JunitFile, parseJunit } from './junit.js';
import { type Dimension, type Run, type TestCase, runOfResults } from './run.js';

export const mostBytes = 256 * 2 ** 20;
const tooLarge = `it is larger than the limit of ${mostBytes / 2 ** 20} MiB`;
const jsonName = /\.json(\.gz)?$/i;

/** Reads one file at a time, and keeps only its numbers. A file that cannot be read is listed, and the rest go on. */
export function readHistory(paths: string[], by?: Dimension): History {
  const history = new History(by);
  const { sources, leftOut } = discover(paths);
  history.leftOut.push(...leftOut);
  const readerOf = secondReading();

  function read({ path, spare }: Source): void {
    try {
      const { runs, failedHooks, leftOut: cases } = readFile(path);
      history.leftOut.push(...cases);
      for (const run of runs) history.add(run, readerOf(path, structuredClone(run.key)));
      for (const hook of failedHooks)
        history.notes.push(`${path}: the suite hook ${hook} failed; hooks are not counted.`);
    } catch (error) {
      history.leftOut.push({ path, reason: messageOf(error) });
      if (spare) read({ path: spare });
    }
  }

  // Of two copies of a run the first is kept, and only results.json has the measures.
  sources.filter(({ path }) => jsonName.test(path)).forEach(read);
  sources.filter(({ path }) => !jsonName.test(path)).forEach(read);
  return history;
}

/** Gives a run's cases from its file once more. The last file is kept, since a merged one holds many runs. */
function secondReading(): (path: string, key: string) => () => TestCase[] {
  let last: { path: string; runs: Run[] } | undefined;
  return (path, key) => () => {
    try {
      if (last?.path !== path) last = { path, runs: readFile(path).runs };
    } catch {
      // It has changed or gone. Its numbers still count, and only its messages are lost.
      return [];
    }
    return last.runs.find((run) => run.key === key)?.cases ?? [];
  };
}

function readFile(path: string): JunitFile {
  const stats = statSync(path);
  if (!stats.isFile()) throw new Error('it is not a regular file');
  if (stats.size > mostBytes) throw new Error(tooLarge);
  const bytes = readFileSync(path);
  const text = decodeText(/\.gz$/i.test(path) ? unpack(bytes) : bytes);
  if (!jsonName.test(path)) return parseJunit(text, path, stats.mtimeMs);
  try {
    const runPath = basename(path) === 'results.json' ? dirname(path) : path;
    return { runs: [runOfResults(parseResults(text), runPath)], failedHooks: [], leftOut: [] };
  } catch (cause) {
    throw cause instanceof SyntaxError ? new Error(`it is truncated or not JSON: ${cause.message}`, { cause }) : cause;
  }
}

function unpack(bytes: Buffer): Buffer {
  try {
    return gunzipSync(bytes, { maxOutputLength: mostBytes });
  } catch (cause) {
    const reason = cause instanceof RangeError ? `unpacked, ${tooLarge}` : `gzip cannot unpack it: ${messageOf(cause)}`;
    throw new Error(reason, { cause });
  }
}
