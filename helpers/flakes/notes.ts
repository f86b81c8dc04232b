/** What a reader should know of the runs before trusting the figures. */
import { type History, tallyKey } from './history.js';
import type { LineTimes } from './line-times.js';
import { leastRunsASide, leastRunsAtJoint } from './steps.js';

export function notesOn(history: History, baseline: History | undefined, lines: LineTimes[]): string[] {
  const notes = [...history.notes, ...(baseline?.notes ?? [])];
  const duplicates = history.duplicates + (baseline?.duplicates ?? 0);
  if (duplicates > 0) notes.push(`Copies of a run already read, and not counted again: ${duplicates}.`);
  notes.push(...noteInterrupted('Interrupted runs', history));
  if (!baseline) return notes;
  notes.push(...noteInterrupted('Interrupted runs in the baseline', baseline));
  const shared = [...baseline.keys].filter((key) => history.keys.has(key)).length;
  if (shared > 0) notes.push(`Runs on both sides, which make any change look smaller: ${shared}.`);
  const current = new Set(history.testNames().map(tallyKey));
  const gone = baseline.testNames().filter((test) => !current.has(tallyKey(test)));
  if (gone.length > 0)
    notes.push(`Tests only in the baseline, and not compared: ${countAndName(gone.map(({ id }) => id))}.`);
  if (lines.some(({ lacksRuns }) => lacksRuns)) {
    notes.push(
      `Too few runs to tell whether a time rose against the baseline: that takes ${leastRunsAtJoint} on the two ` +
        `sides together, and ${leastRunsASide} on the slower side.`,
    );
  }
  return notes;
}

function noteInterrupted(subject: string, history: History): string[] {
  const paths = history.interruptedPaths();
  return paths.length > 0 ? [`${subject}, of which only the finished attempts count: ${countAndName(paths)}.`] : [];
}

function countAndName(names: string[]): string {
  return `${names.length} (${names.slice(0, 5).join(', ')}${names.length > 5 ? ', …' : ''})`;
}
