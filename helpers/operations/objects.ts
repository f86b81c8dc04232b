/** Operations through the API. The clean-up undoes a `create` with a `delete`. */
import type { OnObject } from '../history/operations.js';
import { removeMade, runOf } from '../kube/made.js';
import { type Kind, type KubeObject, apiVersionOf, ref, removableFinalizers } from '../kube/objects.js';
import { notYet, waitFor } from '../kube/wait.js';
import { type Context, type Kinds, Refused } from './kind.js';

export const objectOperations: Kinds<'create' | 'delete' | 'patch' | 'evict' | 'roll-out'> = {
  create: {
    async apply({ kind, name }, context, object) {
      const { kube } = context.target;
      for (const finalizer of removableFinalizers(object))
        context.undoWith('first', () => kube.removeFinalizer(object, finalizer));
      if (kind === 'PersistentVolumeClaim') context.undoWith('last', () => removeProvisioned(context, name));
      const output = await kube.create(object);
      return { uid: output.metadata.uid, output };
    },
  },

  delete: {
    async apply(operation, { target }) {
      const answer = await target.kube.delete(refOf(operation), { gracePeriodSeconds: operation.graceSeconds });
      const { deletionGracePeriodSeconds: graceSeconds, deletionTimestamp } = answer?.metadata ?? {};
      return { graceSeconds, deadline: deletionTimestamp ? Date.parse(deletionTimestamp) : undefined };
    },
  },

  /** A merge patch or, given a list, a JSON patch. */
  patch: {
    async apply(operation, { target }, body) {
      const type = Array.isArray(body) ? 'application/json-patch+json' : undefined;
      if (!(await target.kube.patch(refOf(operation), body, type))) throw new Refused(`${operation.name} is gone.`);
      return {};
    },
  },

  evict: {
    async apply(operation, { target }) {
      if (!(await target.kube.evict(refOf(operation)))) throw new Refused('A disruption budget has no room.');
      return {};
    },
  },

  /** As `kubectl rollout restart` does. */
  'roll-out': {
    async apply(operation, { target }) {
      const annotations = { 'podlife/rolled-at': new Date().toISOString() };
      await target.kube.patch(refOf(operation), { spec: { template: { metadata: { annotations } } } });
      return {};
    },
  },
};

/** How an operation names an object. */
export function onObject({ apiVersion, kind, metadata }: KubeObject): OnObject {
  const isUsual = apiVersion === apiVersionOf(kind as Kind);
  return { ...(!isUsual && { apiVersion }), kind, name: metadata.name, namespace: metadata.namespace };
}

export function refOf({ apiVersion, kind, name, namespace }: OnObject): KubeObject {
  return { ...ref(kind as Kind, name, namespace), ...(apiVersion && { apiVersion }) };
}

/** A class whose policy is Retain would leave a disk behind. */
async function removeProvisioned({ target: { kube }, history, signal }: Context, claim: string): Promise<void> {
  const volume = history.seen('PersistentVolumeClaim', claim).at(-1)?.state.volume;
  if (!volume || volume.startsWith(history.begin.prefix)) return;
  const wait = { what: `the volume ${volume} to go`, limitMs: history.budgetMs('removal'), everyMs: 500, signal };
  await waitFor(wait, async () => {
    const left = await kube.get('PersistentVolume', volume);
    if (!left || runOf(left) === undefined) return true;
    await removeMade(kube, left);
    return notYet(`it is ${left.status?.phase ?? 'there'}`);
  });
}
