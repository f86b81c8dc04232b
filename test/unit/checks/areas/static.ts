import { getsTerm, killed, killedAfterTerm, starts } from '../alterations.js';

const old = (draft, name = 'pod') => draft.pod(name, 'old').life();

export default {
  'static.remove-grace': {
    needs: ['reports'],
    says: /killed early, 10.0 s after TERM/,
    broken: (draft) => killedAfterTerm(draft, draft.life(), 10_000),
  },
  'static.replace-grace': {
    needs: ['reports'],
    says: /fixed-uid \(old\) was killed early/,
    broken: (draft) => killedAfterTerm(draft, old(draft, 'fixed-uid'), 2000),
  },
  'static.replace-while-starting': {
    needs: ['reports'],
    says: /killed early/,
    broken: (draft) => killedAfterTerm(draft, old(draft), 2000),
  },
  'static.replace-no-overlap': {
    needs: ['reports', 'snapshots', 'operations'],
    says: /plain \(new\) started 15.4 s before plain \(old\) exited/,
    broken: (draft) => starts(draft, draft.pod('plain', 'new').life(), old(draft, 'plain').death - 15_400),
  },
  'static.converges': {
    needs: ['reports', 'operations'],
    says: /edited \(v0\) is running too/,
    broken: (draft) => killed(draft, draft.pod('edited', 'v0').life(), draft.end.at),
  },
  'static.mirror-delete': {
    needs: ['reports', 'states', 'operations'],
    says: /The process was stopped/,
    broken: (draft) => getsTerm(draft, draft.life(), draft.history.done('delete')[0].at + 500),
  },
  'static.api-down': {
    needs: ['reports', 'operations'],
    says: /pod \(old\) lived too long/,
    broken: (draft) => killed(draft, old(draft), draft.end.at + 60_000),
  },
  'static.apiserver-graceful': {
    needs: ['reports', 'operations'],
    says: /killed early, 10.0 s after the edit/,
    broken: (draft) => apiServerEnds(draft, 10_000, 137),
  },
};

export function apiServerEnds(draft, afterMs, exitCode) {
  const life = old(draft, 'kube-apiserver');
  const at = life.stopAsked + afterMs;
  draft.set({ event: 'exit-code' }, { at, detail: String(exitCode) });
  killed(draft, life, at);
}
