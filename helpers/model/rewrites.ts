/** What admission did to a pod, from the spec that was asked for and the one that the API stored. */
import { isDeepStrictEqual } from 'node:util';
import type { SpecSummary } from '../history/states.js';

export function addedContainers(asked?: SpecSummary, stored?: SpecSummary): string[] {
  if (!asked || !stored) return [];
  return stored.containers.map(({ name }) => name).filter((name) => !asked.containers.some((own) => own.name === name));
}

/** In words. The period is left out, since most checks can go by the stored one. */
export function rewrittenParts(asked?: SpecSummary, stored?: SpecSummary): string[] {
  if (!asked || !stored) return [];
  const inContainers = asked.containers.flatMap((container) => {
    const kept = stored.containers.find(({ name }) => name === container.name);
    if (!kept) return `it removed the container ${container.name}`;
    const probes = (['livenessProbe', 'startupProbe'] as const).filter((probe) => container[probe]);
    return (['role', 'preStop', 'postStart', 'readinessProbe', ...probes] as const)
      .filter((part) => !isDeepStrictEqual(container[part], kept[part]))
      .map((part) => `it ${verb(container[part], kept[part])} the ${part} of ${container.name}`);
  });
  const policy = `it changed restartPolicy from ${asked.restartPolicy} to ${stored.restartPolicy}`;
  return asked.restartPolicy === stored.restartPolicy ? inContainers : [policy, ...inContainers];
}

function verb(asked: unknown, stored: unknown): string {
  if (asked === undefined) return 'added';
  return stored === undefined ? 'removed' : 'changed';
}
