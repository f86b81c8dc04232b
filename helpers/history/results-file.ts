import { existsSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { Refusal, cannotWrite, messageOf } from '../support/exit.js';
import { decodeText } from '../support/text.js';
import { type Results, verdicts } from './results.js';

const attempt = z.object({
  repeat: z.number(),
  try: z.number(),
  verdict: z.enum(verdicts).exclude(['flaky']),
  message: z.string(),
  durationMs: z.number(),
  measures: z.array(z.object({ name: z.string(), ms: z.number() })),
});

/** What readers rely on. Other keys are kept as they are. */
const essentials = z.object({
  runId: z.string(),
  startedAt: z.iso.datetime(),
  cluster: z.object({ kubernetesVersion: z.string(), runtime: z.string(), nodeImage: z.string() }),
  checks: z.array(
    z.object({ id: z.string(), verdict: z.enum(verdicts), message: z.string(), attempts: z.array(attempt) }),
  ),
});

/** Throws an error that says what is wrong with the text. */
export function parseResults(text: string): Results {
  const value: unknown = JSON.parse(text);
  const version = z.object({ formatVersion: z.number() }).safeParse(value).data?.formatVersion;
  if (version === undefined) throw new Error('it has no formatVersion, so podlife did not write it');
  if (version !== 1 && version !== 2) throw new Error(`its format version is ${version}; upgrade podlife to read it`);
  const issue = essentials.safeParse(value).error?.issues[0];
  if (issue) throw new Error(`${issue.path.join('.')}: ${issue.message}`);
  return value as Results;
}

export function readResults(folder: string): Results {
  const file = join(folder, 'results.json');
  if (!existsSync(file)) throw new Refusal(`${folder} is not a run folder: it has no results.json.`);
  try {
    return parseResults(decodeText(readFileSync(file)));
  } catch (error) {
    throw new Refusal(`Cannot read ${file}: ${messageOf(error)}`);
  }
}

export function writeResults(folder: string, results: Results): void {
  replaceFile(join(folder, 'results.json'), `${JSON.stringify(results, null, 1)}\n`);
}

/** A reader sees the old file or the new one, never half of one. */
export function replaceFile(file: string, text: string): void {
  const unfinished = `${file}.${process.pid}.tmp`;
  try {
    writeFileSync(unfinished, text);
    renameSync(unfinished, file);
  } catch (error) {
    if (existsSync(unfinished)) rmSync(unfinished);
    throw cannotWrite(file, error);
  }
}
