import { join } from 'node:path';
import { group } from 'd3-array';
import { type Recorded, readRecord, recordPath } from '../history/record-file.js';
import type { RunHeader } from '../history/results.js';
import { messageOf } from '../support/exit.js';
import type { RunFolder } from './run-folder.js';

/** A file under `records`. It is a record of this run's, whole or not, or else `problem` says what it is instead. */
export type RecordFile = { path: string } & (
  { recorded: Recorded; problem?: string } | { recorded?: undefined; problem: string }
);

/** By repeat, so that no more than one repeat's histories need be in memory. A stray file is in the first. */
export function* recordsByRepeat(
  folder: RunFolder,
  run: RunHeader,
  only?: number,
): Generator<[repeat: number, RecordFile[]]> {
  const repeatOf = (path: string): number => {
    const repeat = Number(/\.(\d+)\.\d+\.jsonl$/.exec(path)?.[1]);
    return repeat >= 1 && repeat <= run.repeat ? repeat : 1;
  };
  const paths = group(folder.recordPaths(), repeatOf);
  for (let repeat = only ?? 1; repeat <= (only ?? run.repeat); repeat++)
    yield [repeat, (paths.get(repeat) ?? []).map((path) => readRecordFile(folder, path, run))];
}

function readRecordFile(folder: RunFolder, file: string, { runId, repeat }: RunHeader): RecordFile {
  // macOS may store a name's accents as separate characters.
  const path = file.normalize();
  let recorded: Recorded;
  try {
    recorded = readRecord(join(folder.path, file));
  } catch (error) {
    return { path, problem: messageOf(error) };
  }
  const { begin } = recorded;
  const isThisRuns = begin.prefix === '' || begin.prefix.startsWith(`podlife-${runId.split('-').at(-1) ?? ''}-`);
  if (!isThisRuns || begin.repeat > repeat) return { path, problem: 'it is from another run' };
  if (recordPath(begin).normalize() !== path) return { path, problem: `it is a copy of ${recordPath(begin)}` };
  return { path, recorded, problem: recorded.damage };
}
