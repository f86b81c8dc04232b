/**
 * Builds histories of a few lines. Times are in seconds. Unless a line says otherwise, the pod is `pod`, the node is
 * `worker`, a period is 10 s, every budget is 20 s, and the scenario ends at 100 s.
 */
import { History } from '../../helpers/history/history.js';

const node = 'worker';
let lastId = 0;

export const ms = (time) => (time === undefined ? undefined : Math.round(time * 1000));

/** When an entry belongs in a record. */
export const timeOfEntry = (entry) => entry.at ?? entry.from ?? 0;

/** Lines can be nested and in any order, and those that are false are left out. */
export function entriesOf(...lines) {
  const entries = lines.flat(Infinity).filter(Boolean);
  if (!entries.some(({ type }) => type === 'end')) entries.push(ends(100));
  return entries.sort((a, b) => timeOfEntry(a) - timeOfEntry(b));
}

export function historyOf(...lines) {
  const budgets = { start: 20, removal: 20, boot: 20, recovery: 20 };
  const begin = { scenario: 'area/scenario', repeat: 1, try: 1, prefix: '', node, budgets, nodeAccess: true, at: 0 };
  return new History({ formatVersion: 2, ...begin }, entriesOf(lines));
}

export const ends = (at, outcome = 'completed') => ({ type: 'end', at: ms(at), outcome });
export const threw = (at) => ({ ...ends(at, 'error'), message: 'The scenario threw.' });

export function did(at, operation, answer = {}, answeredAt = at) {
  const id = ++lastId;
  return [
    { type: 'sent', id, at: ms(at), operation },
    { type: 'answered', id, at: ms(answeredAt), outcome: 'done', answer },
  ];
}

export const deleted = (at, name = 'pod', more = {}) => did(at, { op: 'delete', kind: 'Pod', name, ...more });

export const rebooted = (at, upAt, bootIds = { before: 'a/1', after: 'b/1' }) =>
  did(at, { op: 'reboot', node, how: 'clean' }, { askedAt: ms(at), downAt: ms(at), upAt: ms(upAt), bootIds }, upAt);

export const spec = (more = {}) => ({
  graceSeconds: 10,
  restartPolicy: 'Always',
  containers: [{ name: 'main', role: 'app' }],
  ...more,
});

export function object(at, kind, name, state = {}, flags = {}) {
  return { type: 'object', at: ms(at), kind, name, uid: `uid-of-${name}`, ...flags, state };
}

/** A state of a pod. */
export function shown(at, { name = 'pod', deleting, gone, afterGap, ...state } = {}) {
  const status = { phase: 'Running', ready: true, node, containers: [], summary: 'running', ...state };
  return object(at, 'Pod', name, status, { deleting, gone, afterGap });
}

export const gone = (at, more = {}) => shown(at, { deleting: true, gone: true, ...more });

/** A pod that is made at 1 s. `stored` is what admission made of the spec that was `asked` for. */
export function pod(name = 'pod', { asked = spec(), stored = asked, namespace, ...state } = {}) {
  return [
    !state.owner && did(1, { op: 'create', kind: 'Pod', name, namespace, asked }),
    { type: 'spec', pod: name, spec: stored },
    shown(1, { name, ...state }),
  ];
}

/** The status of `main` once it has ended. The API gives the time in whole seconds. */
export const terminated = (at, exitCode) => ({
  containers: [{ name: 'main', is: 'terminated', restarts: 0, finishedAt: ms(Math.floor(at)), exitCode }],
});

/** A process that is killed at `to`, unless it has an `exit` code or `runsOn`. A mark is `[at, event, detail]`. */
export function life(
  from,
  to,
  { pod = 'pod', who = 'main', on = node, term, exit, runsOn, address = '', marks = [] } = {},
) {
  const process = { node: on, pod, who, life: String(from) };
  const report = (at, event, detail = '') => ({ type: 'report', ...process, at: ms(at), event, detail });
  return [
    report(from, 'start', address),
    { type: 'alive', ...process, from: ms(from), to: ms(to) },
    term !== undefined && report(term, 'term'),
    marks.map((mark) => report(...mark)),
    exit !== undefined && report(to, 'exit', String(exit)),
    !runsOn && { type: 'probe', at: ms(to + 1), pod, who, running: false },
  ];
}

export function look(at, of, shows, subject = node) {
  return { type: 'snapshot', began: ms(at), at: ms(at), of, subject, shows };
}

/** A look every second. `shows` is given the time. */
export function looks(from, to, of, shows, subject = node) {
  return Array.from({ length: to - from + 1 }, (_, index) => look(from + index, of, shows(from + index), subject));
}

export const recordsCni = () => did(0, { op: 'record-cni', node }, { plugins: ['/bin/ptp', '/bin/portmap'] });
export const recorderSeen = (at, inPlace = true) => look(at, 'cni-recorder', { inPlace });

export function cni(at, command, more = {}) {
  const call = { pod: 'pod', sandbox: 'first', plugin: 'ptp', origin: 'runtime', ok: true, error: '' };
  return { type: 'cni', at: ms(at), command, lease: command === 'ADD' ? 'held' : 'free', ...call, ...more };
}

/** A call to the CSI driver about the volume `data`, which ends 0.1 s later. Without `step` it is still under way. */
export function csi(at, call, step = 'done', more = {}) {
  const podUid = call.endsWith('publish') ? 'uid-of-pod' : undefined;
  const line = { type: 'csi', volume: 'data', id: `call-${++lastId}`, call, podUid, ...more };
  return [{ ...line, at: ms(at), step: 'began' }, step && { ...line, at: ms(at + 0.1), step }];
}

export const member = (more = {}) => ({ node, ready: true, restarts: 0, startedAt: 0, summary: 'running', ...more });

/** A workload of one pod. */
export const workload = (at, more = {}, name = 'web') => ({
  type: 'workload',
  at: ms(at),
  name,
  members: [member(more)],
});

/** Without `to`, it has not ended. */
export function blind(source, from, to) {
  const subject = { witness: node, node, watch: 'Pod' }[source];
  return { type: 'blind', source, subject, why: `No word from ${source}.`, from: ms(from), to: ms(to) };
}

export const overloaded = (from, to) => ({ type: 'overload', node, from: ms(from), to: ms(to) });
export const stalled = (from, to) => ({ type: 'stall', node, from: ms(from), to: ms(to) });
