import { execa } from 'execa';
import type { Channel } from './driver.js';

/** A channel through a local program, such as `docker exec` or `ssh`. */
export function processChannel(program: string, args: string[], env: Record<string, string> = {}): Channel {
  // Detached, so that Ctrl-C reaches only podlife, which still needs the node to clean up.
  const child = execa(program, args, { env, detached: true, reject: false, buffer: { stdout: false } });
  return {
    input: child.stdin,
    output: child.stdout,
    ended: child.then(({ stderr, exitCode, code }) => {
      if (code === 'ENOENT') return `${program} is not installed`;
      return stderr.trim().slice(-500) || `${program} exited with ${exitCode ?? 'a signal'}`;
    }),
    close() {
      child.stdin.end();
      child.kill();
    },
  };
}
