import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer, type AddressInfo } from 'node:net';
import { fileURLToPath } from 'node:url';
import { Refusal, messageOf } from '../../support/exit.js';
import { type ProcessId, identify, isAlive } from '../processes.js';

/**
 * Listens on this network's 127.0.0.1 and hands the socket to a detached process that `launcher` starts in another.
 * That one passes each connection on to the same port there. Port 0 picks a free one.
 */
export async function startRelay(
  launcher: [string, ...string[]],
  wantedPort: number,
  started: (relay: ProcessId | undefined) => void,
): Promise<number> {
  const server = createServer().listen(wantedPort, '127.0.0.1');
  try {
    await once(server, 'listening');
    const { port } = server.address() as AddressInfo;
    const [command, ...args] = launcher;
    const script = fileURLToPath(import.meta.resolve('#manifests/kind/relay.mjs'));
    const child = spawn(command, [...args, process.execPath, script], {
      detached: true,
      cwd: '/',
      env: { ...process.env, NODE_OPTIONS: '' },
      stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
    });
    child.unref();
    await once(child, 'spawn');
    const relay = identify(child.pid);
    started(relay);
    child.send(port, server);
    await once(child, 'message', { signal: AbortSignal.timeout(30_000) });
    child.disconnect();
    if (!isAlive(relay)) throw new Error('it exited');
    return port;
  } catch (error) {
    throw new Refusal(`Cannot open a port to the API server: ${messageOf(error)}`);
  } finally {
    server.close();
  }
}
