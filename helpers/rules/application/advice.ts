/** What a failure of a user's workload adds to what was seen. */
import type { ContainerField, SourceLine, WorkloadField } from '../../history/application.js';
import type { Flaw } from '../../history/results.js';
import type { WorkloadHistory } from '../../model/workload.js';
import { type Ruling, held } from '../ruling.js';

export interface Advice {
  cause: string;
  change: string;
  /** Where in the manifest the change goes. By default it concerns the object. */
  field?: WorkloadField | ContainerField;
  /** Of a container's field. By default it is the first app container. */
  container?: string;
}

const mostLines = 5;

/** The last lines that a container printed, as far as they were read. */
export function lastLinesOf({ history }: WorkloadHistory, containerId: string | undefined): string[] {
  const text = history.snapshots('log', containerId ?? '').at(-1)?.shows.text ?? '';
  return text.split('\n').filter(Boolean).slice(-mostLines);
}

export function describeSource({ file, line, template }: SourceLine): string {
  return `${file}:${line}${template ? `, from ${template}` : ''}`;
}

function flawOf({ outline: { sources = {} }, spec }: WorkloadHistory, seen: string, advice: Advice): Flaw {
  const {
    cause,
    change,
    field = 'object',
    container = spec?.containers.find(({ role }) => role === 'app')?.name,
  } = advice;
  return { seen, cause, change, source: sources[field] ?? sources[`${field} ${container ?? ''}`] ?? sources.object };
}

export function advised(workload: WorkloadHistory, ruling: Ruling, advice: Advice[], log: string[] = []): Ruling {
  if (ruling.answer !== 'broken') return ruling;
  const flaws = advice.map((each) => flawOf(workload, ruling.message, each));
  const lines = [
    ruling.message,
    ...flaws.flatMap(({ cause, change, source }) => [
      `Likely cause: ${cause}`,
      `Change: ${change}`,
      ...(source ? [`Where: ${describeSource(source)}`] : []),
    ]),
    ...(log.length > 0 ? ['Its log ends:', ...log.map((line) => `  ${line}`)] : []),
  ];
  return { ...ruling, message: lines.join('\n'), flaws };
}

/** For what broke no guarantee here, and that only its owner can judge. */
export function warning(workload: WorkloadHistory, seen: string, advice: Advice): Ruling {
  return { ...held(`Warning: ${seen}`), flaws: [{ ...flawOf(workload, seen, advice), isWarning: true }] };
}

/** The kubelet's words, if it could not run the preStop hook of one of these pods. */
export function failedHook({ history }: WorkloadHistory, pods: string[]): Advice | undefined {
  const events = history.snapshots('events').flatMap(({ subject, shows }) => (pods.includes(subject) ? shows : []));
  const failure = events.find(({ reason }) => reason === 'FailedPreStopHook');
  return (
    failure && {
      cause: `its preStop hook failed: ${failure.message}`,
      change: 'use a command that the image has or, from Kubernetes 1.30, lifecycle.preStop.sleep.seconds.',
      field: 'lifecycle',
    }
  );
}
