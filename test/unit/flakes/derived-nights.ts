import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { readResults, writeResults } from '../../../helpers/history/results-file.js';
import type { Attempt, Results } from '../../../helpers/history/results.js';
import { noiseFrom } from './simulated-times.js';

export const sample = (name: string) => fileURLToPath(new URL(`../../samples/${name}`, import.meta.url));

/** What a real run said of a check. */
export function realMessage(name: string, id: string): string {
  return readResults(sample(name)).checks.find((check) => check.id === id)!.message;
}

/** The attempts to alter on a night, by check. */
type Alterations = (night: number, real: (id: string) => Attempt) => Record<string, Partial<Attempt> | false>;

/** Copies of a real run, one for each night from 1 January 2026, with seeded noise on every time. */
export function deriveNights(folder: string, name: string, count: number, alter: Alterations, release?: string) {
  const real = readResults(sample(name));
  const { logNormal } = noiseFrom(count + Number(release?.replace(/\D/g, '') ?? 0));
  const realAttempt = (id: string) => real.checks.find((check) => check.id === id)!.attempts[0];
  return Array.from({ length: count }, (_, index) => {
    const alterations = alter(index + 1, realAttempt);
    const checks = real.checks.map((check) => {
      const altered = alterations[check.id] || {};
      const attempts = check.attempts.map((each) => {
        const attempt = { ...each, ...altered };
        const measures = attempt.measures.map((measure) => ({ ...measure, ms: measure.ms * logNormal(0.1) }));
        return { ...attempt, measures, durationMs: Math.round(attempt.durationMs * logNormal(0.1)) };
      });
      return { ...check, ...altered, attempts };
    });
    const run: Results = {
      ...real,
      runId: `${release}-${index}`,
      startedAt: new Date(Date.UTC(2026, 0, index + 1, 2)).toISOString(),
      cluster: { ...real.cluster, kubernetesVersion: release ?? real.cluster.kubernetesVersion },
      checks,
    };
    const path = join(folder, `night ${index + 1}`);
    mkdirSync(path, { recursive: true });
    writeResults(path, run);
    return run;
  });
}

/** 30 nights of three releases, on one of which a check fails. */
export function deriveReleases(folder: string) {
  const id = 'static.replace-no-overlap';
  const failure = { verdict: 'fail', message: realMessage('v1.22.4', id) } as const;
  for (const release of ['v1.32.3', 'v1.33.4', 'v1.34.3'])
    deriveNights(join(folder, release), 'format-1', 30, () => ({ [id]: release === 'v1.32.3' && failure }), release);
}

/** Counted from the last night, so that 30 nights have a step on night 16, and lapses from night 22. */
export function deriveEventfulNights(folder: string, count: number) {
  const unmounted = realMessage('v1.22.4', 'namespace.pvc-kubelet-restart');
  const reordered = realMessage('v1.22.4', 'namespace.pods-first');
  return deriveNights(folder, 'format-2', count, (night, real) => ({
    'termination.grace-period': night > count - 15 && { durationMs: 2 * real('termination.grace-period').durationMs },
    'namespace.pods-first': night > count - 9 && { verdict: 'known', message: reordered },
    'reboot.volume-data': night > count - 9 && { verdict: 'inconclusive', message: 'The node did not come back.' },
    'namespace.pvc-kubelet-restart': (night === 3 || night > count - 5) && {
      verdict: 'fail',
      message: `Night ${night}. ${unmounted}`,
    },
  }));
}
