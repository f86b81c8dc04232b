import { getsTerm, goesAt, killed, lastStatus, neverGoes, statesOf, twin } from '../alterations.js';

export default {
  'startup.delete-race': {
    needs: ['reports', 'states'],
    says: /at-start lived too long/,
    broken: (draft) => killed(draft, draft.life('at-start'), draft.life('at-start').stopAsked + 120_000),
  },
  'startup.namespace-race': {
    needs: ['reports', 'states', 'operations'],
    says: /swept-4\S* was running .* after its pod had gone/,
    broken: (draft) => goesAt(draft, 'Pod', 'swept-4', draft.pod('swept-4').heard.at(-1).lastSeen - 2000),
  },
  'startup.exit-status': {
    needs: ['states'],
    says: /reported as succeeded:\s+at-start/,
    broken: (draft) => (lastStatus(draft, 'at-start').phase = 'Succeeded'),
  },
  'startup.missing-volume': {
    needs: ['states', 'snapshots'],
    says: /Waited 30.0 s for Pod \S+ to go/,
    broken: (draft) => neverGoes(draft, 'Pod', 'pod'),
  },
  'startup.init-container': {
    needs: ['reports', 'states'],
    says: /The app started/,
    broken: (draft) => twin(draft, draft.life('pod', 'init'), draft.life('pod', 'init').death + 500, { who: 'main' }),
  },
  'startup.sidecar-init': {
    needs: ['reports'],
    says: /waited out the period.*killed without getting TERM/,
    broken(draft) {
      const sidecar = draft.life('pod', 'running');
      getsTerm(draft, sidecar);
      killed(draft, sidecar, draft.life('pod', 'init').term + 30_000);
    },
  },
  'startup.probe-after-restart': {
    needs: ['reports', 'states'],
    says: /did not wait for its startup probe:\s+pod was Ready from its first status/,
    broken(draft) {
      statesOf(draft, 'Pod', 'pod').find(({ state }) => state.containers[0]?.restarts > 0).state.ready = true;
    },
  },
  'startup.poststart': {
    needs: ['reports'],
    says: /Nothing stopped it until the hook had ended/,
    mended(draft) {
      const life = draft.life();
      getsTerm(draft, life, life.stopAsked + 200);
      killed(draft, life, life.stopAsked + 3200);
    },
  },
};
