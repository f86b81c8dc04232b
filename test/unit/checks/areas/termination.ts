import { getsTerm, goesAt, killed, killedAfterTerm, lastStatus, reports, starts, statesOf } from '../alterations.js';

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
  'termination.exec-readiness': {
    needs: ['reports', 'states'],
    says: /^Its exec probe was no longer run\. Waited .* for exec to turn unready/,
    broken(draft) {
      draft.remove({ event: 'probe-failed' });
      for (const { state } of statesOf(draft, 'Pod', 'exec')) state.ready = true;
      draft.lastsUntil(draft.life('exec').term + 60_000);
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
  'termination.probe-grace': {
    needs: ['reports'],
    says: /^Under restartPolicy Never it was given the pod's period, not the probe's/,
    mended: (draft) => killedAfterTerm(draft, draft.life('never'), 3000),
  },
  'termination.hard-eviction': {
    needs: ['reports', 'states'],
    says: /^It was given its whole period/,
    broken: (draft) => killedAfterTerm(draft, draft.life(), draft.pod().periodMs),
  },
  'termination.deadline': {
    needs: ['reports', 'states'],
    says: /was killed early/,
    broken: (draft) => killedAfterTerm(draft, draft.life(), 1000),
  },
  'termination.preemption': {
    needs: ['reports', 'states', 'operations'],
    says: /preemptor started .* before victim exited/,
    broken: (draft) => starts(draft, draft.life('preemptor'), draft.life('victim').term),
  },
  'termination.volumes-refresh': {
    needs: ['reports', 'operations'],
    says: /^The file was refreshed before the delete, and froze after it/,
    mended: (draft) => reports(draft, draft.life(), 'note', draft.history.done('patch').at(-1).at + 1000, 'draining'),
  },
  'termination.deletion-timestamp': {
    needs: ['operations'],
    says: /put deletionTimestamp [\d.]+ s in the past/,
    broken(draft) {
      const [{ answer: first }, { answer: second }] = draft.answers({ op: 'delete' });
      second.deadline = first.deadline - 1000 * (first.graceSeconds - second.graceSeconds);
    },
  },
};
