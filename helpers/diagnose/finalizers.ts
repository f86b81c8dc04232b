import { type KubeObject, describeObject } from '../kube/objects.js';
import type { Link } from './explanation.js';
import { describeTerminating, describing, patching } from './wording.js';

const owners: Record<string, string> = {
  foregroundDeletion: 'the garbage collector, once the objects that it owns are gone',
  orphan: 'the garbage collector',
  'batch.kubernetes.io/job-tracking': 'the Job controller',
  'service.kubernetes.io/load-balancer-cleanup': 'the cloud controller, once the load balancer is gone',
  'kubernetes.io/pvc-protection': 'kube-controller-manager, once no pod uses the claim',
  'kubernetes.io/pv-protection': 'kube-controller-manager, once no claim is bound to the volume',
};

/** A link for each finalizer, but for `explained`, which the caller has followed further. */
export function finalizerLinks(object: KubeObject, explained?: string): Link[] {
  return (object.metadata.finalizers ?? [])
    .filter((finalizer) => finalizer !== explained)
    .slice(0, 5)
    .map((finalizer) => heldBy(object, finalizer));
}

export function heldBy(object: KubeObject, finalizer: string): Link {
  return {
    says: `The finalizer ${finalizer} holds ${describeObject(object)}.`,
    cause: 'finalizer',
    culprit: finalizer,
    next: {
      advice:
        `${finalizer} should be removed by ${Object.hasOwn(owners, finalizer) ? String(owners[finalizer]) : 'the controller that added it'}: see that it runs, and read its log. ` +
        'If it is gone for good, remove the finalizer yourself, which skips its clean-up:',
      ...patching(object, removal(object, finalizer)),
    },
  };
}

/** The test keeps it from removing another finalizer, should the list have changed. */
function removal({ metadata }: KubeObject, finalizer: string): object[] {
  const path = `/metadata/finalizers/${metadata.finalizers?.indexOf(finalizer) ?? 0}`;
  return [
    { op: 'test', path, value: finalizer },
    { op: 'remove', path },
  ];
}

/** What can be said of any kind. */
export function examineAnything(object: KubeObject, now: number): Link {
  if (!object.metadata.deletionTimestamp) return { says: `${describeObject(object)} is not being deleted.` };
  return terminating(object, now, finalizerLinks(object));
}

/** A deleted object, and what holds it up. */
export function terminating(object: KubeObject, now: number, holders: Link[]): Link {
  return { says: describeTerminating(object, now), because: orUnknown(holders, object) };
}

export function orUnknown(links: Link[], object: KubeObject): Link[] {
  if (links.length > 0) return links;
  const next = describing('Ask again in a moment. If nothing has changed, read its events:', object);
  return [{ says: 'Nothing that could be seen holds it up.', cause: 'unknown', next }];
}
