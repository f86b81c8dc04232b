import { keepsShowing, killedAfterTerm, lastStatus, neverGoes, noDel, statesOf, twin } from '../alterations.js';

export default {
  'invariant.pod-goes': {
    needs: ['states'],
    says: /Deleted pods did not go:.*draining to go/s,
    broken: (draft) => neverGoes(draft, 'Pod', 'draining'),
  },
  'invariant.one-life': {
    needs: ['reports'],
    says: /two lives at once:.*draining started .* before draining exited/s,
    broken: (draft) => twin(draft, draft.life('draining'), draft.life('draining').term),
  },
  'invariant.no-early-kill': {
    needs: ['reports'],
    says: /before their periods had ended:.*draining was killed early/s,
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
    needs: ['states', 'calls', 'operations'],
    says: /not torn down:.*every ADD of draining/s,
    broken: (draft) => noDel(draft, 'draining'),
  },
  'invariant.no-teardown-errors': {
    needs: ['states', 'snapshots'],
    says: /Teardown errors were reported:.*failed to destroy network/s,
    broken: (draft) =>
      draft.looks('teardown-errors')[0].errors.push(`event on ${draft.name('draining')}: failed to destroy network`),
  },
  'invariant.nothing-left': {
    needs: ['snapshots'],
    says: /everything that the run made to go. Last saw:\s+a mount/,
    broken: (draft) => keepsShowing(draft, 'leftovers', { things: ['a mount'], nodes: 3 }, { subject: '' }),
  },
};
