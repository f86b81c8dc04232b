import { type Fixtures, type PodHistory, type WitnessPod, rules } from '../helpers/scenario/index.js';

/** Whether the kubelet has logged, of this pod, a teardown or unmount error like this. */
export function isStuckOn({ history, uid, name }: PodHistory, error: RegExp): boolean {
  const errors = history.snapshots('teardown-errors').at(-1)?.shows.errors ?? [];
  return errors.some((each) => each.includes(uid ?? name) && error.test(each));
}

/** Waits for a deleted pod to go. Load cannot cause `error`, so once that is logged an overload earns no more time. */
export async function goneUnlessStuck(
  { node, watchFor }: Pick<Fixtures, 'node' | 'watchFor'>,
  pod: WitnessPod,
  error: RegExp,
): Promise<void> {
  const { at } = await watchFor(() => ({ ...rules.podGoes(pod.history), overloadedMs: 0 }));
  if (at !== undefined) return;
  await node.teardownErrors();
  if (!isStuckOn(pod.history, error)) await pod.gone();
}
