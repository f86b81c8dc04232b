import type { FlakeSummary } from '../../flakes/summary.js';
import { defuseJson } from '../terminal-text.js';

/** The cells of the dashboard's grid would be most of the output, and say nothing that the runs' own files do not. */
const gridKeys = ['latest', 'latestRuns'];

export function formatJson(summary: FlakeSummary): string {
  const withoutGrid = (key: string, value: unknown): unknown => (gridKeys.includes(key) ? undefined : value);
  return defuseJson(JSON.stringify({ formatVersion: 1, ...summary }, withoutGrid, 1));
}
