import { getsTerm, goesAt, killed, killedAfterTerm, lastStatus, reports, statesOf } from '../alterations.js';

export default {
  'termination.grace-period': {
    needs: ['reports'],
    says: /killed early, 2.0 s after TERM/,
    broken: (draft) => killedAfterTerm(draft, draft.life(), 2000),
  },
  'termination.prompt-exit': {
    needs: ['reports', 'states'],
    says: /exited with 7, and the API last gave 137/,
    broken: (draft) => (lastStatus(draft, 'exit-7').containers[0].exitCode = 137),
  },
  'termination.terminal-phase': {
    needs: ['reports', 'states'],
    says: /exit-0 went as Running, not Succeeded/,
    broken: (draft) => (lastStatus(draft, 'exit-0').phase = 'Running'),
  },
  'termination.shared-period': {
    needs: ['reports'],
    says: /third lived too long/,
    broken: (draft) => killedAfterTerm(draft, draft.life('pod', 'third'), 36_000),
  },
  'termination.prestop-order': {
    needs: ['reports'],
    says: /http got TERM .* before the hook's end/,
    broken: (draft) => getsTerm(draft, draft.life('http'), draft.life('http').stopAsked),
  },
  'termination.prestop-budget': {
    needs: ['reports'],
    says: /given a second period after the hook.*lived too long/,
    broken: (draft) => killedAfterTerm(draft, draft.life(), 12_000),
  },
  'termination.force-delete': {
    needs: ['reports'],
    says: /given its whole period.*lived too long/,
    broken: (draft) => killedAfterTerm(draft, draft.life(), 30_000),
  },
  'termination.eviction': {
    needs: ['reports', 'states', 'operations'],
    says: /against its budget/,
    broken: (draft) => (draft.answers({ op: 'evict' })[0].outcome = 'done'),
  },
  'termination.sidecar-order': {
    needs: ['reports'],
    says: /first got TERM .* before the later sidecar's exit/,
    broken: (draft) => getsTerm(draft, draft.life('pod', 'first'), draft.life('pod', 'second').term),
  },
  'termination.readiness': {
    needs: ['reports', 'states', 'operations'],
    says: /Waited .* for pod to turn unready/,
    broken(draft) {
      for (const { state } of statesOf(draft, 'Pod', 'pod')) state.ready = true;
      draft.lastsUntil(draft.life().term + 60_000);
    },
  },
  'termination.connection-drain': {
    needs: ['reports', 'states', 'operations'],
    says: /Requests were dropped during the rolling update:\s+refused/,
    broken: (draft) => reports(draft, draft.life('load'), 'dropped', draft.life('load').lastSeen, 'refused'),
  },
  'termination.kubelet-restart': {
    needs: ['reports', 'operations'],
    says: /killed early/,
    broken: (draft) => killed(draft, draft.life(), draft.history.done('restart')[0].at),
  },
  'termination.shortened-grace': {
    needs: ['reports', 'operations'],
    says: /The first period ran to its end/,
    mended: (draft) => killed(draft, draft.life(), draft.history.done('delete')[1].at + 3200),
  },
  'termination.prestop-sleep': {
    needs: ['reports', 'states'],
    says: /The pod waited out the sleep/,
    mended: (draft) => goesAt(draft, 'Pod', 'pod', draft.life().death + 2000),
  },
};
