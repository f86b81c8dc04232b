import { statesOf } from '../alterations.js';

export default {
  'status.container-exit': {
    needs: ['reports', 'states'],
    says: /^Its status froze while the other container drained/,
    mended(draft) {
      const draining = statesOf(draft, 'Pod', 'pod').findLast(({ at }) => at < draft.end.at);
      const containers = draining.state.containers.map((each) =>
        each.name === 'quick' ? { ...each, is: 'terminated' } : each,
      );
      const at = draft.life('pod', 'quick').lastSeen + 2000;
      draft.add({ ...draining, at, state: { ...draining.state, containers } });
    },
  },
  'status.pod-ip': {
    needs: ['states'],
    says: /^Pods lost their address in a status update:\n {2}fails, as Failed/,
    broken: (draft) =>
      delete statesOf(draft, 'Pod', 'fails').find(({ state }) => state.phase === 'Failed').state.address,
  },
};
