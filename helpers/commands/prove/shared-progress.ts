import { sum } from 'd3-array';
import type { RunProgress } from '../../report/progress.js';

/** Gives each trial a view of one display, on which its lines bear its name. */
export function sharedProgress(progress: RunProgress): (name: string) => RunProgress {
  const states = new Map<string, { labels: string[]; done: number; total: number }>();
  return (name) => ({
    ...progress,
    say: (line) => progress.say(`${name}: ${line}`),
    step: (label, work) => progress.step(`${name}: ${label}`, work),
    checked: (check) => progress.checked({ ...check, id: `${check.id} under ${name}` }),
    running(labels, done, total) {
      states.set(name, { labels: labels.map((label) => `${name}: ${label}`), done, total });
      const all = [...states.values()];
      progress.running(
        all.flatMap((state) => state.labels),
        sum(all, (state) => state.done),
        sum(all, (state) => state.total),
      );
    },
  });
}
