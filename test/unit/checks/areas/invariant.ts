import {
  ages,
  getsTerm,
  keepsShowing,
  killedAfterTerm,
  lastStatus,
  neverGoes,
  noDel,
  starts,
  statesOf,
  twin,
  withoutOperations,
} from '../alterations.js';

export default {
  'invariant.pod-goes': {
    needs: ['states'],
    says: /Deleted pods did not go:.*draining to go/s,
    broken: (draft) => neverGoes(draft, 'Pod', 'draining'),
  },
  'invariant.one-life': {
    needs: [],
    says: /two lives at once:.*draining started .* before draining exited/s,
    broken: (draft) => twin(draft, draft.life('draining'), draft.life('draining').term),
  },
  'invariant.no-early-kill': {
    needs: [],
    says: /before their grace periods had ended:.*draining was killed early/s,
    broken: (draft) => killedAfterTerm(draft, draft.life('draining'), 1000),
  },
  'invariant.true-status': {
    needs: ['reports', 'states'],
    says: /draining exited with 0, and the API gave 2/,
    broken: (draft) => (lastStatus(draft, 'draining').containers[0].exitCode = 2),
  },
  'invariant.phase-order': {
    needs: ['states'],
    says: /draining went from Succeeded to Running/,
    broken(draft) {
      statesOf(draft, 'Pod', 'draining').at(-2).state.phase = 'Succeeded';
      lastStatus(draft, 'draining').phase = 'Running';
    },
  },
  'invariant.unique-ip': {
    needs: ['reports'],
    says: /draining and another both had/,
    broken: (draft) => twin(draft, draft.life('draining'), draft.life('draining').term, { pod: 'another' }),
  },
  'invariant.teardown-effective': {
    needs: ['calls', 'operations'],
    says: /not torn down:.*every ADD of draining/s,
    broken: (draft) => noDel(draft, 'draining'),
  },
  'invariant.no-teardown-errors': {
    needs: ['states', 'snapshots'],
    says: /Teardown errors were reported:.*failed to destroy network/s,
    broken: (draft) =>
      draft.looks('teardown-errors')[0].errors.push(`event on ${draft.name('draining')}: failed to destroy network`),
  },
  'invariant.init-order': {
    needs: [],
    says: /out of order:.*pod started before the sidecar first/s,
    broken: (draft) => starts(draft, draft.life(), draft.life('pod', 'first').start - 3000),
  },
  'invariant.sidecar-order': {
    needs: [],
    says: /in their turn:.*first got TERM .* before the exit of/s,
    broken: (draft) => getsTerm(draft, draft.life('pod', 'first'), draft.life().term + 100),
  },
  'invariant.term-first': {
    needs: [],
    says: /draining was killed .* without getting TERM/,
    broken(draft) {
      const life = draft.life('draining');
      draft.set({ type: 'sent', operation: { op: 'delete', name: life.pod } }, { at: life.start + 2500 });
      draft.answers({ op: 'delete', name: life.pod })[0].at = life.start + 2500;
      draft.set({ type: 'object', name: life.pod, deleting: true }, { at: life.start + 2500 });
      killedAfterTerm(draft, life, 4000);
      getsTerm(draft, life);
    },
  },
  'invariant.no-late-kill': {
    needs: [],
    says: /outlived their grace periods:.*draining lived too long/s,
    broken: (draft) => killedAfterTerm(draft, draft.life('draining'), ages),
  },
  'invariant.restart-policy': {
    needs: [],
    says: /finishing exited with 0 and ran again, under restartPolicy Never/,
    broken: (draft) => twin(draft, draft.life('finishing'), draft.life('finishing').death + 100),
  },
  'invariant.true-phase': {
    needs: [],
    says: /finishing was reported as Failed, and each of its app containers exited with 0/,
    broken: (draft) =>
      statesOf(draft, 'Pod', 'finishing').forEach(
        ({ state }) => (state.phase = state.phase.replace('Succeeded', 'Failed')),
      ),
  },
  'invariant.steady-status': {
    needs: [],
    says: /The restart count of draining fell from 1 to 0/,
    broken: (draft) => (statesOf(draft, 'Pod', 'draining').at(-2).state.containers[0].restarts = 1),
  },
  'invariant.progress': {
    needs: [],
    says: /Waited .* for finishing to reach a terminal phase/,
    broken(draft) {
      const name = draft.name('finishing');
      draft.remove({ type: 'object', name, state: { phase: 'Succeeded' } });
      draft.remove({ type: 'object', name, deleting: true });
      withoutOperations(draft, { op: 'delete', name });
      draft.lastsUntil(draft.end.at + ages);
    },
  },
  'invariant.namespace-goes': {
    needs: [],
    says: /Deleted namespaces did not go:/,
    broken(draft) {
      draft.remove({ type: 'object', kind: 'Namespace', gone: true });
      draft.lastsUntil(draft.end.at + ages);
    },
  },
  'invariant.volumes-released': {
    needs: [],
    says: /not released as promised:.*The unpublish of volume\/data came .* before second exited/s,
    broken: (draft) =>
      draft.set({ type: 'csi', call: 'unpublish', podUid: draft.pod('second').uid }, { at: draft.life('second').term }),
  },
  'invariant.nothing-left': {
    needs: ['snapshots'],
    says: /everything that the run made to go. Last saw:\s+a mount/,
    broken: (draft) => keepsShowing(draft, 'leftovers', { things: ['a mount'], nodes: 3 }, { subject: '' }),
  },
};
