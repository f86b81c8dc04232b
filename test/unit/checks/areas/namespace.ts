import { goesAt, keepsShowing, killedAfterTerm, neverGoes, statesOf } from '../alterations.js';

export default {
  'namespace.pvc-pod': {
    needs: ['reports', 'states', 'operations'],
    says: /running was killed early/,
    broken: (draft) => killedAfterTerm(draft, draft.life('running'), 2000),
  },
  'namespace.volume-released': {
    needs: ['states', 'snapshots', 'operations'],
    says: /Waited .* to remove the mounts and directories of dead pods/,
    broken: (draft) => keepsShowing(draft, 'files', draft.looks('files')[0]),
  },
  'namespace.stale-mount': {
    needs: ['states', 'snapshots', 'operations'],
    says: /Waited .* for Namespace \S+doomed to go/,
    broken: (draft) => neverGoes(draft, 'Namespace', 'doomed'),
  },
  'namespace.pods-first': {
    needs: ['reports', 'states', 'operations'],
    says: /The ConfigMap was deleted .* before the pod died/,
    broken: (draft) => goesAt(draft, 'ConfigMap', 'config-map', draft.life().term),
  },
  'namespace.pvc-protection': {
    needs: ['reports', 'states', 'operations'],
    says: /went while its pod was still running/,
    broken: (draft) => goesAt(draft, 'PersistentVolumeClaim', 'data', draft.history.done('delete')[0].at),
  },
  'namespace.pvc-kubelet-restart': {
    needs: ['reports', 'states', 'snapshots', 'operations'],
    says: /unmounted a running pod's volume/,
    broken: (draft) => draft.looks('files')[1].splice(0),
  },
  'namespace.bulk': {
    needs: ['states', 'operations'],
    says: /Waited .* for Namespace \S+doomed-7 to go/,
    broken: (draft) => neverGoes(draft, 'Namespace', 'doomed-7'),
  },
  'namespace.conditions': {
    needs: ['states', 'operations'],
    says: /to name what blocks it. Last saw: \d conditions, none of them true/,
    mended(draft) {
      const [finalizer] = draft.pod().seen.at(-1).state.finalizers;
      const { state } = statesOf(draft, 'Namespace', 'doomed').find((seen) => seen.state.conditions.length > 0);
      state.conditions.push(
        { holds: true, message: 'Some resources are remaining: pods. has 1 resource instances' },
        { holds: true, message: `Some content in the namespace has finalizers remaining: ${finalizer}` },
      );
    },
  },
};
