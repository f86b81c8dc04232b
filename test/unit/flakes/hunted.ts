import { results } from './support.js';

/** A hunt's findings, each given as "STATUS SIGNATURE". */
export function hunted(found, release = '1.34.3', totals = {}) {
  const { cluster, startedAt } = results(0, [], {}, `v${release}`);
  const words = { rule: 'a', message: 'It broke.', guarantee: '', source: '', foundOn: [], replay: '', draft: '' };
  const counts = { seen: 1, reproduced: [1, 1], size: { pods: 1, containers: 1, operations: 1 } };
  const work = { searchMs: 1, rounds: 2, pods: 30, interrupted: false, errors: [], peakMemoryMb: 200 };
  return {
    formatVersion: 1,
    hunts: [{ startedAt, seed: 7, foundOn: release, cluster, ...work, ...totals }],
    coverage: { 'delete running': 2 },
    rules: { 'no-late-kill': { held: 3, broken: 0, notExercised: 0 } },
    findings: found.map((each) => {
      const [status, signature] = each.split(' ');
      return { status, signature, ...words, ...counts, timeline: `findings/${signature}/timeline.html` };
    }),
  };
}
