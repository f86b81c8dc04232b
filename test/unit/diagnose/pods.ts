// Pods of the namespace shop on the node n1, and what that node says of them.
import { event, object, secondsFromNow } from './fake-cluster.js';

export const ready = { conditions: [{ type: 'Ready', status: 'True' }] };
export const node = object('Node', 'n1', { status: ready });

export const deletion = (secondsAgo: number, period: number) => ({
  deletionTimestamp: secondsFromNow(period - secondsAgo),
  deletionGracePeriodSeconds: period,
});

export const runs = (name: string, { age = 1000, ...more }: Record<string, unknown> & { age?: number } = {}) => ({
  name,
  containerID: `containerd://${name}`,
  restartCount: 0,
  ready: true,
  state: { running: { startedAt: secondsFromNow(-age) } },
  ...more,
});

export const exited = (name: string, exitCode = 0) => ({
  name,
  restartCount: 0,
  state: { terminated: { exitCode, finishedAt: secondsFromNow(-40) } },
});

/** Running and ready, with the one container main, unless told otherwise. */
export function pod({ name = 'web', metadata = {}, spec = {}, status = {}, main = {} } = {}) {
  return object('Pod', name, {
    metadata,
    spec: { nodeName: 'n1', terminationGracePeriodSeconds: 60, containers: [{ name: 'main', ...main }], ...spec },
    status: { phase: 'Running', ...ready, containerStatuses: [runs('main')], ...status },
  });
}

/** Deleted a while ago, and its container has gone. */
export const stoppedPod = (spec = {}, phase = 'Failed') =>
  pod({
    metadata: deletion(100, 1),
    spec,
    status: { phase, conditions: [], containerStatuses: [exited('main', 137)] },
  });

export const killing = (age: number, message = 'Stopping container main') =>
  event('web', 'Killing', message, { container: 'main', age });

export function processes(...rows: [container: string, pid: number, parent: number, age: number, command: string][]) {
  const lines = rows.map(([id, pid, parent, age, command]) =>
    [id, pid, parent, age, command.split(' ')[0], command].join('\t'),
  );
  return { 'diagnose-processes': ['visible', ...lines].join('\n') };
}

export const mounts = (...rows: string[][]) => ({ 'diagnose-mounts': rows.map((row) => row.join('\t')).join('\n') });
