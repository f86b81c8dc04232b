import { appendFileSync, mkdirSync, readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { Refusal, messageOf } from './exit.js';
import type { Beginning, Entry, ScenarioRecord } from './record.js';
import { redactingReplacer } from './redact.js';
import { decodeText } from './text.js';

export function recordPath({ scenario, repeat, try: attempt }: Beginning): string {
  return `records/${scenario}.${repeat}.${attempt}.jsonl`;
}

/** Appends each entry at once, so that a killed run keeps what it saw. */
export function recordWriter(file: string): (entry: Entry) => void {
  mkdirSync(dirname(file), { recursive: true });
  return (entry) => appendFileSync(file, `${JSON.stringify(entry, redactingReplacer)}\n`);
}

export function readRecord(file: string): ScenarioRecord {
  try {
    return parseRecord(decodeText(readFileSync(file)));
  } catch (error) {
    throw new Refusal(`Cannot read the record ${file}: ${messageOf(error)}`);
  }
}

export function parseRecord(text: string): ScenarioRecord {
  const [first, ...rest] = text.split(/\r?\n/).flatMap(parseLine);
  if (first?.type !== 'begin') throw new Error('it does not start with a "begin" line');
  const formatVersion: number = first.formatVersion;
  if (formatVersion !== 1) throw new Error(`its format version is ${formatVersion}; upgrade podlife to read it`);
  const record: ScenarioRecord = { begin: first, events: [], lives: [], phases: [], staged: [] };
  for (const entry of rest) {
    if (entry.type === 'event') record.events.push(entry);
    if (entry.type === 'life') record.lives.push(entry);
    if (entry.type === 'phase') record.phases.push(entry);
    if (entry.type === 'staged') record.staged.push(entry.pod);
    if (entry.type === 'facts') record.facts = entry.facts;
    if (entry.type === 'end') record.end = entry;
  }
  return record;
}

function parseLine(line: string, index: number): Entry[] {
  if (line.trim() === '') return [];
  try {
    const entry = JSON.parse(line) as Entry;
    if (typeof entry.type !== 'string') throw new Error('it has no type');
    return [entry];
  } catch (error) {
    throw new Error(`line ${index + 1} is not a record entry (${messageOf(error)})`, { cause: error });
  }
}
