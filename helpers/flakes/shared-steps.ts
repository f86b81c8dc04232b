import { mean, sum } from 'd3-array';
import type { LineTimes, MachineStep } from './line-times.js';

/** A step of the machine, told once however many releases ran on it. */
export interface SharedStep extends Omit<MachineStep, 'reach'> {
  /** Those that show it, where others that ran beside them do not. */
  onlyOn?: string[];
}

/** Noise can date one step this many runs apart on two releases. */
const mostRunsApart = 2;

/** Oldest first. */
export function sharedSteps(lines: LineTimes[]): SharedStep[] {
  const steps = lines
    .flatMap(({ machineSteps, runs }) => machineSteps.map((step) => ({ step, runs })))
    .sort((a, b) => a.step.since.startedAt.localeCompare(b.step.since.startedAt));
  const gathered: [MachineStep, ...MachineStep[]][] = [];
  for (const { step, runs } of steps) {
    const alike = gathered.findLast(([first]) => {
      const between = runs.filter(
        ({ startedAt }) => startedAt >= first.since.startedAt && startedAt < step.since.startedAt,
      );
      const sameWay = Math.sign(first.factor - 1) === Math.sign(step.factor - 1);
      return sameWay && between.length <= mostRunsApart && !runs.includes(first.since);
    });
    if (alike) alike.push(step);
    else gathered.push([step]);
  }
  return gathered.map((own) => {
    const [{ since, across, inBaseline }] = own;
    const ranThen = lines.filter(({ runs }) => runs.findIndex(({ startedAt }) => startedAt >= since.startedAt) > 0);
    return {
      since,
      inBaseline,
      // One that a release without an upgrade shares is the machine's.
      across: own.every((step) => step.across) ? across : undefined,
      factor: mean(own, ({ factor }) => factor) ?? 1,
      moved: sum(own, ({ moved }) => moved),
      durations: sum(own, ({ durations }) => durations),
      onlyOn: own.length < ranThen.length ? own.map((step) => step.since.group ?? '') : undefined,
    };
  });
}
