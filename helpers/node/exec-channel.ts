import type { EventEmitter } from 'node:events';
import { PassThrough, Writable } from 'node:stream';
import { Exec } from '@kubernetes/client-node';
import type { Kube } from '../kube/client.js';
import type { Pod } from '../kube/objects.js';
import { type Channel, closingMs } from './driver.js';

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
