/** Where runs go without `--out`. */
export const runsFolder = 'podlife-runs';

/** A UTC time that sorts in order and is safe in any file name, as 20260301T021700. */
export function timeStamp(date = new Date()): string {
  return date.toISOString().replace(/[-:]|\..*/g, '');
}
