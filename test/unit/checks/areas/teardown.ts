import { goesAt, keepsShowing, noDel, reports } from '../alterations.js';

const callsOf = (draft, name, command) => draft.all({ type: 'cni', pod: draft.name(name), command });

export default {
  'teardown.single-effective': {
    needs: ['snapshots', 'calls', 'operations'],
    says: /A DEL of deleted failed:\s+\S+ no such file/,
    broken: (draft) => draft.add({ ...callsOf(draft, 'deleted', 'DEL').at(-1), ok: false, error: 'no such file' }),
  },
  'teardown.finished-pod': {
    needs: ['reports', 'states', 'snapshots', 'calls', 'operations'],
    says: /completed was given a second sandbox/,
    broken(draft) {
      const [add] = callsOf(draft, 'completed', 'ADD');
      draft.add({ ...add, sandbox: 'second', at: draft.life('completed').death + 1000 });
    },
  },
  'teardown.repeat-del': {
    needs: ['calls', 'operations'],
    says: /an empty netns failed:\s+ptp exited with 1/,
    broken: (draft) => draft.answers({ netns: 'empty' })[0].answer.errors.push('ptp exited with 1'),
  },
  'teardown.repeat-stop': {
    needs: ['reports', 'operations'],
    says: /call 2: gRPC status 2/,
    broken: (draft) => (draft.answers({ op: 'stop-sandbox' })[1].answer.status = 2),
  },
  'teardown.no-leaks': {
    needs: ['reports', 'snapshots'],
    says: /Waited .* to release the network of dead pods/,
    broken: (draft) => keepsShowing(draft, 'network', draft.looks('network')[0]),
  },
  'teardown.neighbour-unharmed': {
    needs: ['reports', 'snapshots', 'calls', 'operations'],
    says: /removed part of the new holder's network:\s+lease/,
    broken(draft) {
      const [, after] = draft.looks('network');
      after.things = after.things.filter((thing) => !thing.startsWith('lease '));
    },
  },
  'teardown.after-exit': {
    needs: ['reports'],
    says: /lost its network:\s+.* route peer/,
    broken: (draft) => reports(draft, draft.life(), 'network', draft.life().term + 1000, 'route peer'),
  },
  'teardown.del-retried': {
    needs: ['calls', 'operations'],
    says: /Waited .* every ADD of pod to be undone/,
    broken: (draft) => noDel(draft, 'pod'),
  },
  'teardown.failed-add': {
    needs: ['calls', 'operations'],
    says: /the runtime never sent another DEL/,
    mended(draft) {
      const at = draft.pod('both').stopAsked.at + 1000;
      const undone = callsOf(draft, 'add', 'DEL').filter(({ origin }) => origin === 'runtime');
      for (const sandbox of new Set(callsOf(draft, 'both', 'ADD').map((call) => call.sandbox)))
        draft.add(...undone.map((call) => ({ ...call, pod: draft.name('both'), sandbox, at })));
    },
  },
  'teardown.damaged-cache': {
    needs: ['states', 'operations'],
    says: /^Each teardown failed on the emptied file/,
    mended(draft) {
      goesAt(draft, 'Pod', 'pod', draft.life().lastSeen + 2000);
      draft.answers({ op: 'empty-cni-result' })[0].answer.cniVersions = ['1.0.0'];
    },
  },
};
