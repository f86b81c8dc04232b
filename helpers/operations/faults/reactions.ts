import { hasStatus } from '../../kube/api-error.js';
import type { Kube } from '../../kube/client.js';
import type { Kind, Kinds, KubeObject } from '../../kube/objects.js';
import { follow } from '../../kube/watch.js';
import type { Undo, Victim } from './victim.js';

/** Acts through the API until the victim's signal aborts. It resolves once it is watching. */
export type Controller = (victim: Victim, atUndo: (step: Undo) => void) => Promise<void>;

type Action<K extends Kind> = (object: Kinds[K], gone: boolean) => Promise<unknown> | undefined;

/** Acts at every change of an object outside kube-system. */
export function onEach<K extends Kind>({ kube, signal, onError }: Victim, kind: K, act: Action<K>): Promise<void> {
  const react = (object: Kinds[K], gone: boolean): void => {
    if (signal.aborted || object.metadata.namespace === 'kube-system') return;
    act(object, gone)?.catch((error: unknown) => signal.aborted || onError(error));
  };
  const handlers = {
    changed: (object: Kinds[K]) => react(object, false),
    deleted: (object: Kinds[K]) => react(object, true),
    skipped: () => undefined,
  };
  return follow(kube, kind, {}, handlers, signal);
}

/** Acts on each object the first time that `when` is true of it. */
export function onceEach<K extends Kind>(
  victim: Victim,
  kind: K,
  when: (object: Kinds[K], gone: boolean) => unknown,
  act: (object: Kinds[K]) => Promise<unknown>,
): Promise<void> {
  const done = new Set<string | undefined>();
  return onEach(victim, kind, (object, gone) => {
    if (!when(object, gone) || done.has(object.metadata.uid)) return undefined;
    done.add(object.metadata.uid);
    return act(object);
  });
}

export function isDeleting({ metadata }: Kinds[Kind], gone: boolean): boolean {
  return !gone && metadata.deletionTimestamp !== undefined;
}

export async function writeStatus(kube: Kube, object: KubeObject, status: object): Promise<void> {
  const call = { method: 'PATCH', body: { status }, contentType: 'application/merge-patch+json' } as const;
  await ignoring([404], kube.request(`${await kube.pathOf(object)}/status`, call));
}

export async function ignoring(statuses: number[], request: Promise<unknown>): Promise<void> {
  try {
    await request;
  } catch (error) {
    if (!hasStatus(error, ...statuses)) throw error;
  }
}
