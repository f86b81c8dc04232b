import { ages, goesAt, neverGoes } from '../alterations.js';

const calls = (draft, claim, call) => ({ type: 'csi', volume: draft.name(claim), call });

function neverAsked(draft, claim, call) {
  draft.remove(calls(draft, claim, call));
  draft.lastsUntil(draft.end.at + ages);
}

export default {
  'volume.after-exit': {
    needs: ['reports', 'calls'],
    says: /The unpublish of volume\/data came .* before second exited/,
    broken: (draft) =>
      draft.set(
        { ...calls(draft, 'data', 'unpublish'), podUid: draft.pod('second').uid },
        { at: draft.life('second').term },
      ),
  },
  'volume.shared-stage': {
    needs: ['reports', 'states', 'calls'],
    says: /The unstage of volume\/data came .* before second exited/,
    broken: (draft) => draft.set(calls(draft, 'data', 'unstage'), { at: draft.pod('first').gone.at }),
  },
  'volume.single-effective': {
    needs: ['states', 'calls', 'snapshots'],
    says: /to be undone. Last saw: it is still staged/,
    broken: (draft) => neverAsked(draft, 'data', 'unstage'),
  },
  'volume.unpublish-retried': {
    needs: ['states', 'calls', 'snapshots'],
    says: /went from the API .* before its volume was unpublished/,
    broken: (draft) => goesAt(draft, 'Pod', 'pod', draft.life().lastSeen + 500),
  },
  'volume.delete-while-mounting': {
    needs: ['states', 'calls', 'snapshots'],
    says: /of volume\/late-publish to be undone. Last saw: it is still published/,
    broken: (draft) => neverAsked(draft, 'late-publish', 'unpublish'),
  },
  'volume.driver-restart': {
    needs: ['reports', 'states', 'calls', 'snapshots'],
    says: /A running pod lost mounts/,
    broken: (draft) => draft.looks('csi-volume')[1].published.splice(0),
  },
  'volume.kubelet-restart': {
    needs: ['states', 'calls', 'snapshots', 'operations'],
    says: /it is still staged/,
    broken: (draft) => neverAsked(draft, 'data', 'unstage'),
  },
  'volume.reboot': {
    needs: ['reports', 'states', 'calls', 'operations'],
    says: /started while volume\/data was not staged/,
    broken(draft) {
      const [{ earliest }] = draft.history.done('reboot');
      draft.remove({ ...calls(draft, 'data', 'stage'), at: (at) => at > earliest });
    },
  },
  'volume.stale-mount': {
    needs: ['states', 'calls', 'snapshots', 'operations'],
    says: /Waited .* for Namespace \S+doomed to go/,
    broken: (draft) => neverGoes(draft, 'Namespace', 'doomed'),
  },
  'volume.nested-mount': {
    needs: ['states', 'snapshots', 'operations'],
    says: /^The kubelet could not remove the emptyDir/,
    mended: (draft) => goesAt(draft, 'Pod', 'pod', draft.life().lastSeen + 2000),
  },
};
