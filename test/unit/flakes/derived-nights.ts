import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { readResults, writeResults } from '../../../helpers/history/results-file.js';
import type { Attempt, Results } from '../../../helpers/history/results.js';
import { noiseFrom } from './simulated-times.js';
import { check } from './support.js';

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

export const [oldRelease, newRelease] = ['v1.33.4', 'v1.34.3'];
export const upgraded = (night: number) => [night <= 14 ? oldRelease : newRelease];
export const sideBySide = () => [newRelease, oldRelease];

let wholeSuite: Results | undefined;

export interface Story {
  /** The releases that run on a night. */
  releases?: (night: number) => string[];
  /** By check, a letter for each attempt, or one for them all. Otherwise it is as in the real run. */
  verdicts?: Record<string, (night: number, release: string) => string | false>;
  /** By check, how many times as long it takes. */
  slower?: Record<string, (night: number, release: string) => number>;
  /** How many times as long everything takes, but for the grace periods. `place` is the check's, in the run. */
  machine?: (night: number, release: string, place: number) => number;
  repeat?: number;
  /** The spread of each night's own load. */
  load?: number;
  /** Only the checks of this area, where the others would only take time. */
  area?: string;
}

/**
 * Thirty nights of the real run of 89 checks, as FOLDER/RELEASE/night N. Each release has its own runtime and image.
 * The one check that failed in that run is left out.
 */
export function deriveHistory(folder: string, story: Story) {
  const { releases = upgraded, verdicts = {}, slower = {}, machine = () => 1, repeat = 1, load = 0 } = story;
  const real = (wholeSuite ??= readResults(sample('format-2-csi')));
  const { logNormal } = noiseFrom(20);
  for (let night = 1; night <= 30; night++) {
    releases(night).forEach((release, index) => {
      const tonight = logNormal(load);
      const checks = real.checks
        .filter(({ id, verdict }) => verdict !== 'fail' && id.startsWith(story.area ?? ''))
        .map(({ id, verdict, attempts: [attempt] }, place) => {
          const pace = machine(night, release, place) * tonight;
          const letters = verdicts[id]?.(night, release) || verdict[0].toUpperCase();
          const made = check(id, letters.padEnd(repeat, letters));
          for (const each of made.attempts) {
            each.durationMs = Math.round(
              attempt.durationMs * pace * (slower[id]?.(night, release) ?? 1) * logNormal(0.1),
            );
            each.measures = attempt.measures.map((measure) => ({
              ...measure,
              ms: measure.ms * (measure.name === 'TERM to death' ? logNormal(0.01) : pace * logNormal(0.1)),
            }));
          }
          return made;
        });
      const runtime = `containerd://2.${release.slice(3)}`;
      const nodes = real.cluster.nodes.map((node) => ({ ...node, kubeletVersion: release, runtime }));
      const path = join(folder, release, `night ${night}`);
      mkdirSync(path, { recursive: true });
      writeResults(path, {
        ...real,
        runId: `${release}-${night}`,
        startedAt: new Date(Date.UTC(2026, 0, night, 2, 10 * index)).toISOString(),
        cluster: { ...real.cluster, kubernetesVersion: release, runtime, nodeImage: `node:${release}`, nodes },
        checks,
      });
    });
  }
}
