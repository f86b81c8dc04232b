/** What a failure of a user's workload adds to what was seen. */
import type { WorkloadHistory } from '../../model/workload.js';
import type { Ruling } from '../ruling.js';

export interface Advice {
  cause: string;
  change: string;
}

const mostLines = 5;

/** The last lines that a container printed, as far as they were read. */
export function lastLinesOf({ history }: WorkloadHistory, containerId: string | undefined): string[] {
  const text = history.snapshots('log', containerId ?? '').at(-1)?.shows.text ?? '';
  return text.split('\n').filter(Boolean).slice(-mostLines);
}

export function advised(ruling: Ruling, advice: Advice[], log: string[] = []): Ruling {
  if (ruling.answer !== 'broken') return ruling;
  const lines = [
    ruling.message,
    ...advice.flatMap(({ cause, change }) => [`Likely cause: ${cause}`, `Change: ${change}`]),
    ...(log.length > 0 ? ['Its log ends:', ...log.map((line) => `  ${line}`)] : []),
  ];
  return { ...ruling, message: lines.join('\n') };
}

/** The kubelet's words, if it could not run the preStop hook of one of these pods. */
export function failedHook({ history }: WorkloadHistory, pods: string[]): Advice | undefined {
  const events = history.snapshots('events').flatMap(({ subject, shows }) => (pods.includes(subject) ? shows : []));
  const failure = events.find(({ reason }) => reason === 'FailedPreStopHook');
  return (
    failure && {
      cause: `its preStop hook failed: ${failure.message}`,
      change: 'use a command that the image has or, from Kubernetes 1.30, lifecycle.preStop.sleep.seconds.',
    }
  );
}
