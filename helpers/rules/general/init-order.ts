import type { ContainerSummary } from '../../history/states.js';
import type { PodHistory, Run } from '../../model/pod.js';
import { touching } from '../../support/duration.js';
import { type PodRuling, eachPod, generalRule, inWay } from '../general-rule.js';
import { brokenAt, held } from '../ruling.js';
import { docs } from '../sources.js';
import { tolerances } from '../tolerances.js';

export default generalRule({
  name: 'init-order',
  guarantee:
    'A container starts only once each init container before it has succeeded in its sandbox, and each sidecar before it has started.',
  source: docs('concepts/workloads/pods/init-containers/#detailed-behavior'),
  consequence: 'An app starts without the files, the migration or the proxy that it depends on.',
  needs: ['lives', 'statuses'],
  heading: 'Containers started out of order',
  judge: eachPod((pod) =>
    pod.runs.flatMap((run) =>
      pod.spec.containers
        .slice(0, run.place)
        .flatMap((before) => (before.role === 'app' ? [] : startedAfterInit(pod, run, before)))
        .map((ruling) => ({ ...ruling, life: run })),
    ),
  ),
});

function startedAfterInit(pod: PodHistory, run: Run, { name, role, startupProbe }: ContainerSummary): PodRuling[] {
  const own = pod.runs.filter(({ container }) => container === name);
  const breach = (way: string, what: string): PodRuling[] => [
    inWay(way, brokenAt({ lane: run.lane, from: run.start }, `${run.lane} ${what}.`)),
  ];
  const latestStart = run.start + run.precisionMs;
  // Only the node's own log is sure to have every life. A status has the last two, and a container's log may go unread.
  const isEveryLifeKnown =
    pod.history.begin.nodeAccess === true && pod.isWitnessed && own.every(({ source }) => source === 'witness');
  if (role === 'sidecar') {
    if (startupProbe?.neverPasses)
      return breach('startup-probe-skipped', `started, though the startup probe of ${name} never passed`);
    // The runtime counts it as started a moment before its first line.
    if (own.some(({ start }) => start < latestStart + tolerances.clocks.ms) || isStarved(run)) return [held()];
    return isEveryLifeKnown ? breach('sidecar-skipped', `started before the sidecar ${name}`) : [];
  }
  const ranBeside = own.some(
    ({ start, lastSeen, precisionMs }) => Math.min(lastSeen, run.lastSeen) > Math.max(start + precisionMs, latestStart),
  );
  if (ranBeside) return breach('beside-init', `ran while the init container ${name} did`);
  const succeeded = own.filter(({ exitCode, lastSeen }) => exitCode === 0 && lastSeen <= latestStart);
  if (succeeded.length === 0)
    return isEveryLifeKnown ? breach('init-skipped', `started before the init container ${name} had succeeded`) : [];
  const sandbox = pod.sandboxOf(run);
  if (sandbox === undefined || succeeded.some((init) => (pod.sandboxOf(init) ?? sandbox) === sandbox)) return [held()];
  return isEveryLifeKnown
    ? breach('init-not-rerun', `started in a new sandbox, in which ${name} had not succeeded`)
    : [];
}

function isStarved({ start, stalls, overloads }: Run): boolean {
  return touching([...stalls, ...overloads], start - tolerances.clocks.ms, start + tolerances.clocks.ms).length > 0;
}
