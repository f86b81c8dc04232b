/** Looks at containers that have no witness: their logs, their processes, and what the runtime says of their end. */
import { createInterface } from 'node:readline';
import { setTimeout as delay } from 'node:timers/promises';
import type { Snapshots } from '../history/states.js';
import type { Kube } from '../kube/client.js';
import type { KubeObject, Pod } from '../kube/objects.js';
import type { Host } from '../node/hosts.js';
import { lines } from '../node/scratch.js';
import { withoutSecrets } from '../support/redact.js';
import type { Clock } from './clock.js';

/** A line is redacted before it is cut to length, since half of a secret would not be recognised. */
const [logLines, longestLine, longestRead] = [20, 500, 5000];
/** For a log that is gone, the kubelet sends its own error as if the container had printed that. */
const kubeletError = /^(unable to retrieve container logs for|failed to try resolving symlinks in path) /;

export interface LogRequest {
  container: string;
  /** The run before the one that the status shows. */
  previous?: boolean;
  /** Until the container has exited, or the signal aborts. */
  follow?: boolean;
  signal: AbortSignal;
}

/** Gives what it had read, if the log breaks off. */
export async function readLogTail(kube: Kube, pod: Pod, { signal, ...query }: LogRequest): Promise<Snapshots['log']> {
  const tail: string[] = [];
  const path = `${await kube.pathOf(pod)}/log`;
  const log = await kube.transport.open(path, { query: { ...query, tailLines: logLines }, signal });
  const reader = createInterface({ input: log }).on('line', (line) => {
    if (kubeletError.test(line)) return;
    tail.push(line.slice(0, longestRead));
    if (tail.length > logLines) tail.shift();
  });
  await new Promise((resolve) => reader.on('close', resolve).on('error', resolve));
  const shown = withoutSecrets(tail.join('\n')).split('\n');
  const text = shown.map((line) => line.slice(0, longestLine)).join('\n');
  return { pod: pod.metadata.name, container: query.container, text };
}

/** Of a pod with one container, until the signal aborts. A log that breaks off is read again from its start. */
export async function followLog(
  kube: Kube,
  pod: KubeObject,
  signal: AbortSignal,
  hear: (line: string) => void,
): Promise<void> {
  while (!signal.aborted) {
    try {
      const log = await kube.transport.open(`${await kube.pathOf(pod)}/log`, { query: { follow: true }, signal });
      for await (const line of createInterface({ input: log })) hear(line);
    } catch {
      // The rules find what is missing.
    }
    await delay(500, undefined, { signal }).catch(() => undefined);
  }
}

/** A status puts the runtime's name before a container's id. */
const bare = (id: string): string => id.replace(/^.*:\/\//, '');

export async function readProcesses({ access }: Host, containerId: string): Promise<Snapshots['processes']> {
  return lines(await access.script('term-handlers', [bare(containerId)])).map((line) => {
    const [onTerm, ...name] = line.split(' ');
    return { name: name.join(' '), onTerm: onTerm as Snapshots['processes'][number]['onTerm'] };
  });
}

export async function readEnd(
  { cri }: Host,
  clock: Clock,
  id: string,
): Promise<Snapshots['container-run'] | undefined> {
  const end = await cri.endOf(bare(id));
  return end && { ...end, startedAt: clock.toOwn(end.startedAt), finishedAt: clock.toOwn(end.finishedAt) };
}
