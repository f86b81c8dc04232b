import { join } from 'node:path';
import { quantile, sum } from 'd3-array';
import { execa } from 'execa';
import type { History } from '../../helpers/history/history.js';
import { readRecord } from '../../helpers/history/record-file.js';
import { modelOf } from '../../helpers/model/model.js';
import { interruptionsOf } from '../../helpers/rules/interruptions.js';
import { periodInForce } from '../../helpers/rules/stopping.js';
import { minimumGraceMs } from '../../helpers/rules/tolerances.js';
import { RunFolder } from '../../helpers/run/run-folder.js';
import { readFindings } from '../../helpers/search/findings.js';
import { formatSeconds } from '../../helpers/support/duration.js';
import { podlifeIn, benchFolder, thisCheckout } from './runs.js';

const timedRules = ['term-first', 'sidecar-order', 'no-early-kill', 'no-late-kill'];

export async function benchHunt(): Promise<string[]> {
  const folder = `${benchFolder}/hunt`;
  const flags = ['--minutes', '10', '--shrink-minutes', '0', '--seed', '1', '--keep-records', '--out', folder];
  await execa(process.execPath, [podlifeIn(thisCheckout), 'hunt', ...flags], { stdout: 2, stderr: 2, reject: false });
  return describeHunt(folder);
}

/** Of a hunt that kept its records. */
export function describeHunt(folder: string): string[] {
  const { hunts, rules } = readFindings(folder);
  const [pods, searchMs] = [sum(hunts, (each) => each.pods), sum(hunts, (each) => each.searchMs)];
  const errors = new RunFolder(folder)
    .recordPaths()
    .flatMap((path) => periodErrors(readRecord(join(folder, path)).scenario));
  const [low, middle, high] = [0.05, 0.5, 0.95].map((share) => ((quantile(errors, share) ?? NaN) / 1000).toFixed(2));
  const timed = timedRules.flatMap((id) => rules[id] ?? []);
  const undecided = sum(timed, ({ notExercised }) => notExercised);
  const all = undecided + sum(timed, ({ held, broken }) => held + broken);
  return [
    `${pods} pods in ${formatSeconds(searchMs)}: ${((pods * 60_000) / searchMs).toFixed(1)} a minute; podlife itself ${hunts[0]?.peakMemoryMb ?? 0} MB`,
    `TERM to death less the grace period, for ${errors.length} killed processes: median ${middle ?? ''} s, and 90% from ${low ?? ''} to ${high ?? ''} s`,
    `${undecided} of ${all} rulings on stops could not be made`,
  ];
}

/** The runtime's own timer is the true time, for a process that ignored TERM and had nothing but its pod's period. */
function periodErrors(history: History): number[] {
  return modelOf(history).pods.flatMap((pod) =>
    (pod.hasSpec && pod.sandboxLosses.length === 0 ? pod.runs : []).flatMap((run) => {
      const { role, spec, term, death, exitCode } = run;
      if (role !== 'app' || spec.preStop || term === undefined || death === undefined || exitCode !== undefined)
        return [];
      const isPlain = periodInForce(pod, run).leastMs === pod.periodMs && !(spec.livenessProbe ?? spec.startupProbe);
      const isCalm = interruptionsOf(pod, term, death + minimumGraceMs).length === 0;
      return isPlain && isCalm ? death - term - Math.max(pod.periodMs, minimumGraceMs) : [];
    }),
  );
}
