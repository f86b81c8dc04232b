import type { EventEmitter } from 'node:events';
import { PassThrough, Writable } from 'node:stream';
import { Exec } from '@kubernetes/client-node';
import type { Kube } from '../kube/client.js';
import type { Pod } from '../kube/objects.js';
import { DriverPods, type PodSettings } from './driver-pods.js';
import { type Channel, type NodeDriver, checkedName, closingMs } from './driver.js';
import { rebootFromShell } from './self-shutdown.js';

/** busybox's nsenter has no `-a`. The pod is in PID 1's PID namespace already. */
const rootShell = ['nsenter', '-t', '1', '-m', '-u', '-i', '-n', '--', 'bash'];

/** Through a privileged pod on each node, for clusters whose nodes take no login. */
export function podDriver(kube: Kube, settings: PodSettings): NodeDriver {
  const pods = new DriverPods(kube, settings);
  return {
    name: 'pod',
    async connect(node) {
      const channel = execChannel(kube, await pods.runningOn(checkedName(node)), rootShell);
      return { ...channel, ended: channel.ended.then(explain) };
    },
    cannotShutDown: () => undefined,
    shutDown: (node, how, shell) => rebootFromShell(kube, node, how, shell),
    boot: () => Promise.resolve(),
    close: () => pods.remove(),
  };
}

function explain(reason: string): string {
  if (/execute '?bash/.test(reason)) return `the node has no bash (${reason})`;
  if (/"nsenter": executable file not found/.test(reason))
    return `the image has no nsenter, so it is not a full busybox (${reason})`;
  if (reason.endsWith('response: 403')) return `${reason}. The pod driver needs get and create on pods/exec`;
  return reason;
}

interface Socket extends EventEmitter {
  terminate(): void;
}

/** A channel through the API's exec, into a pod's only container. */
export function execChannel(kube: Kube, pod: Pod, command: string[]): Channel {
  const [input, output] = [new PassThrough(), new PassThrough()];
  const stop = new AbortController();
  let complaint = '';
  const stderr = new Writable({
    write(chunk: Buffer, _encoding, done) {
      complaint = (complaint + chunk.toString()).slice(-500);
      done();
    },
  });

  const follow = async (): Promise<string> => {
    const { namespace = '', name } = pod.metadata;
    const exec = new Exec(kube.transport.configUntil(stop.signal));
    let status = 'the exec stream closed';
    const socket = (await exec.exec(
      namespace,
      name,
      pod.spec?.containers[0]?.name ?? '',
      command,
      output,
      stderr,
      input,
      false,
      ({ message }) => {
        status = message ?? 'the shell exited';
      },
    )) as Socket;
    stop.signal.addEventListener('abort', () => socket.terminate());
    await new Promise((resolve) => socket.once('close', resolve));
    return complaint.trim() || status;
  };

  return {
    input,
    output,
    // A refused upgrade rejects with an event, not an Error.
    ended: follow().catch((error: unknown) => `exec into its pod failed: ${(error as { message: string }).message}`),
    close() {
      input.end();
      setTimeout(() => stop.abort(), closingMs).unref();
    },
  };
}
