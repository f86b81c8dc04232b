import { type KubeObject, describeObject } from '../kube/objects.js';
import type { Step } from './explanation.js';
import { deletedAt } from './objects.js';

export function formatDuration(ms: number): string {
  const seconds = Math.max(0, Math.round(ms / 1000));
  if (seconds < 120) return `${seconds} s`;
  return seconds < 7200 ? `${Math.round(seconds / 60)} min` : `${Math.round(seconds / 3600)} h`;
}

export function describeTerminating(object: KubeObject, now: number): string {
  return `${describeObject(object)} has been terminating for ${formatDuration(now - deletedAt(object))}.`;
}

/** Dates what was reported, unless it was just now. */
export function dated(message: string, ageMs: number): string {
  return ageMs > 30_000 ? `${message.trim()} (last reported ${formatDuration(ageMs)} ago)` : message.trim();
}

export function firstFew(names: string[], shown = 3): string {
  return names.slice(0, shown).join(', ') + (names.length > shown ? ` and ${names.length - shown} more` : '');
}

/** How kubectl is told which object is meant. */
function kubectlTarget({ apiVersion, kind, metadata }: KubeObject): string[] {
  const group = apiVersion.includes('/') ? `.${apiVersion.split('/')[0] ?? ''}` : '';
  return [`${kind.toLowerCase()}${group}/${metadata.name}`, ...(metadata.namespace ? ['-n', metadata.namespace] : [])];
}

type Command = Pick<Step, 'kubectl' | 'change'>;

export function deleting(object: KubeObject): Command {
  return { kubectl: ['delete', ...kubectlTarget(object)], change: { operation: 'DELETE', object } };
}

export function patching(object: KubeObject, patch: object): Command {
  const type = Array.isArray(patch) ? 'json' : 'merge';
  return {
    kubectl: ['patch', ...kubectlTarget(object), '--type', type, '-p', JSON.stringify(patch)],
    change: { operation: 'UPDATE', object },
  };
}

export function readingLog(advice: string, pod: KubeObject, ...flags: string[]): Step {
  return { advice, kubectl: ['logs', ...kubectlTarget(pod), ...flags] };
}

export function describing(advice: string, object: KubeObject): Step {
  return { advice, kubectl: ['describe', ...kubectlTarget(object)] };
}

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

/** Without its kind, as in "shop/web". */
export function nameOf({ metadata }: KubeObject): string {
  return metadata.namespace ? `${metadata.namespace}/${metadata.name}` : metadata.name;
}
