import { livesOfWorkload } from '../../../../helpers/rules/workloads.js';
import {
  after,
  ages,
  getsTerm,
  keepsShowing,
  neverRan,
  noTraffic,
  starts,
  statesOf,
  staysDown,
  twin,
} from '../alterations.js';

const noDns = /Waited .* for every pod to reach the API/;
const crashLoop = /Waited .* healthy to be so again.*CrashLoopBackOff/s;
const sinceBoot = (draft) => after(draft.history.done('reboot').find(({ node }) => node === draft.begin.node).earliest);

export default {
  'reboot.pods-healthy': { needs: ['snapshots', 'operations', 'workloads'], says: crashLoop, broken: staysDown },
  'reboot.pod-network': { needs: ['reports', 'states', 'operations'], says: noDns, broken: noTraffic },
  'reboot.volume-data': {
    needs: ['reports', 'states', 'operations'],
    says: /was lost: \S+ found it empty/,
    broken: (draft) => draft.set({ event: 'data-found' }, { detail: '' }),
  },
  'reboot.init-rerun': {
    needs: ['reports', 'states', 'operations'],
    says: /without its init container "first"/,
    broken(draft) {
      const isLater = sinceBoot(draft);
      for (const life of livesOfWorkload(draft.history, draft.name('stateful')))
        if (life.container === 'first' && isLater(life.start)) neverRan(draft, life);
    },
  },
  'reboot.no-leaks': {
    needs: ['snapshots', 'operations'],
    says: /to match its pods. Last saw:\s+lease 192.0.2.1/,
    broken(draft) {
      const { shows } = draft.all({ of: 'holdings', subject: draft.begin.node }).at(-1);
      shows.network.things.push('lease 192.0.2.1 sandbox');
      keepsShowing(draft, 'holdings', shows, { from: 1 });
    },
  },
  'reboot.abrupt-stop': {
    needs: ['reports', 'states', 'snapshots', 'operations', 'workloads'],
    says: /no longer writable/,
    broken: (draft) => draft.set({ event: 'data-written', at: sinceBoot(draft) }, { event: 'data-refused' }),
  },
  'reboot.deleted-while-down': {
    needs: ['reports', 'states', 'snapshots', 'operations'],
    says: /to remove the mounts and directories of dead pods. Last saw:\s+directory \/orphan/,
    broken: (draft) =>
      keepsShowing(draft, 'files', [{ uid: draft.pod('doomed').uid, kind: 'directory', path: '/orphan' }]),
  },
  'reboot.late-network': { needs: ['reports', 'states', 'calls', 'operations'], says: noDns, broken: noTraffic },
  'reboot.graceful-shutdown': {
    needs: ['reports', 'operations'],
    says: /critical got TERM .* before the ordinary pod's exit/,
    broken: (draft) => getsTerm(draft, draft.life('critical'), draft.life('ordinary').term),
  },
  'reboot.kubelet-restart': {
    needs: ['reports', 'operations'],
    says: /Containers were stopped:\s+b$/,
    broken: (draft) => twin(draft, draft.life('b'), draft.end.at),
  },
  'reboot.runtime-restart': {
    needs: ['reports', 'states', 'operations', 'workloads'],
    says: crashLoop,
    broken: staysDown,
  },
  'reboot.readiness-steady': {
    needs: ['reports', 'states', 'operations'],
    says: /Ready pods turned unready and then ready again/,
    // A kubelet that keeps readiness has no change to report, so each pod stays as it was before the restart.
    mended(draft) {
      const [{ earliest }] = draft.history.done('restart');
      const since = ['a', 'b', 'c'].flatMap((name) => statesOf(draft, 'Pod', name)).filter(({ at }) => at > earliest);
      draft.remove((entry) => since.includes(entry));
    },
  },
  'reboot.unready-stays': {
    needs: ['reports', 'states', 'operations'],
    says: /^Pods whose probes had never passed turned Ready:\n {2}\w+, for a moment/,
    mended(draft) {
      for (const name of ['readiness', 'startup'])
        for (const { state } of statesOf(draft, 'Pod', name)) state.ready = false;
    },
  },
  'reboot.crash-beside-sidecar': {
    needs: ['reports', 'operations'],
    says: /^Waited [\d.]+ s for pod to start again/,
    broken(draft) {
      const [crashed, next] = draft.pod().lives('main');
      neverRan(draft, next);
      const since = statesOf(draft, 'Pod', 'pod').filter(({ at }) => at > crashed.death);
      draft.remove((entry) => since.includes(entry));
      draft.lastsUntil(draft.end.at + ages);
    },
  },
  'reboot.at-most-one': {
    needs: ['reports', 'states', 'snapshots', 'operations'],
    says: /started on \S+ while it still ran on/,
    broken(draft) {
      const [first, next] = draft.pod('stateful-0').heard;
      starts(draft, next, first.lastSeen - 10_000);
    },
  },
  'reboot.out-of-service': {
    needs: ['reports', 'states', 'operations'],
    says: /ran stateful-0 again/,
    broken: (draft) => twin(draft, draft.pod('stateful-0').heard[0], draft.history.done('reboot')[0].at + 2000),
  },
};
