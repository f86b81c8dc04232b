import { execa } from 'execa';
import { type Channel, closingMs } from './driver.js';

/** A channel through a local program, such as `docker exec` or `ssh`. */
export function processChannel(program: string, args: string[], env: Record<string, string> = {}): Channel {
  // Detached, so that Ctrl-C reaches only podlife, which still needs the node to clean up.
  const child = execa(program, args, { env, detached: true, reject: false, buffer: { stdout: false } });
  const stop = (): void => {
    child.kill();
    // Something that it started may still hold the pipes.
    child.stdout.destroy();
    child.stderr.destroy();
  };
  return {
    input: child.stdin,
    output: child.stdout,
    ended: child.then(({ stderr, exitCode, code }) => {
      if (code === 'ENOENT') return `${program} is not installed`;
      return stderr.trim().slice(-500) || `${program} exited with ${exitCode ?? 'a signal'}`;
    }),
    close() {
      child.stdin.end();
      setTimeout(stop, closingMs).unref();
    },
  };
}
