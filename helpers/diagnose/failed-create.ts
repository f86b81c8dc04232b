import type { Kube } from '../kube/client.js';
import type { Kinds, KubeObject } from '../kube/objects.js';

export interface FailedCreate {
  message: string;
  /** Admission refuses the pod itself, so the controller's next try will fare no better. */
  isFinal: boolean;
}

/** The API's latest reason for refusing the pods of a Deployment or DaemonSet. Only an event has it for both. */
export async function failedCreate(
  kube: Kube,
  { metadata: { name, namespace } }: KubeObject,
): Promise<FailedCreate | undefined> {
  const isOwn = ({ involvedObject: { kind, name: about = '' } }: Kinds['Event']): boolean =>
    (kind === 'ReplicaSet' ? about.replace(/-[^-]+$/, '') : about) === name;
  const events = await kube.list('Event', { namespace, fieldSelector: 'reason=FailedCreate' });
  const message = events
    .filter(isOwn)
    .sort((a, b) => (a.lastTimestamp ?? '').localeCompare(b.lastTimestamp ?? ''))
    .at(-1)?.message;
  if (message === undefined) return undefined;
  // A quota has room again when other pods go.
  const isFinal =
    /is forbidden|denied (the )?request/.test(message) && !/exceeded quota|status unknown for quota/.test(message);
  return { message, isFinal };
}
