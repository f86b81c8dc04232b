import { resolve } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { execa } from 'execa';
import { z } from 'zod';
import { CannotConnect } from './api-error.js';
import type { ExecEntry } from './kubeconfig.js';

const credentialSchema = z
  .object({
    token: z.string().nullish(),
    clientCertificateData: z.string().nullish(),
    clientKeyData: z.string().nullish(),
    expirationTimestamp: z.string().nullish(),
  })
  .refine((status) => Boolean(status.token) || Boolean(status.clientCertificateData && status.clientKeyData));

type Credential = z.output<typeof credentialSchema>;

const lifeWithoutExpiryMs = 60_000;

/**
 * A kubeconfig's credential plugin. client-node's own has no deadline, passes no KUBERNETES_EXEC_INFO, starts one
 * process a caller, and puts the plugin's output in its errors.
 */
export class ExecPlugin {
  private latest?: Promise<Credential>;
  private goodUntil = 0;

  constructor(
    private readonly entry: ExecEntry,
    private readonly setting: { folder: string; cluster: object; limitMs: number },
  ) {}

  credential(): Promise<Credential> {
    if (this.latest && Date.now() < this.goodUntil) return this.latest;
    this.goodUntil = Infinity;
    this.latest = this.run();
    this.latest.then(
      ({ expirationTimestamp }) =>
        (this.goodUntil = Date.parse(expirationTimestamp ?? '') || Date.now() + lifeWithoutExpiryMs),
      () => (this.goodUntil = 0),
    );
    return this.latest;
  }

  private async run(): Promise<Credential> {
    const { apiVersion, command, args = [], env = [], installHint = '', provideClusterInfo } = this.entry;
    const { folder, cluster, limitMs } = this.setting;
    const info = {
      apiVersion,
      kind: 'ExecCredential',
      spec: { interactive: false, cluster: provideClusterInfo ? cluster : undefined },
    };
    const child = execa(command.includes('/') ? resolve(folder, command) : command, args, {
      env: {
        ...Object.fromEntries(env.map(({ name, value }) => [name, value])),
        KUBERNETES_EXEC_INFO: JSON.stringify(info),
      },
      stdin: 'ignore',
      detached: true,
      reject: false,
    });
    const deadline = AbortSignal.timeout(limitMs);
    // execa's own timeout would wait for a grandchild that holds the pipes.
    const stop = (): void => {
      child.stdout.destroy();
      child.stderr.destroy();
      const { pid, exitCode, signalCode } = child;
      if (pid === undefined) return;
      // If the plugin has ended and its pid is alive, the pid has been reused and the group is someone else's.
      const isReused = (exitCode ?? signalCode) !== null && signal(pid, 0);
      if (!isReused) signal(-pid, 'SIGKILL');
    };
    deadline.addEventListener('abort', stop);
    const { stdout, stderr, exitCode, code } = await child;
    deadline.removeEventListener('abort', stop);

    const fail = (what: string): CannotConnect =>
      new CannotConnect(`The kubeconfig's credential plugin ${command} ${what}`.trim());
    if (code === 'ENOENT') throw fail(`is not installed. ${installHint}`);
    if (code === 'EACCES') throw fail('is not executable.');
    if (deadline.aborted)
      throw fail(`gave no answer in ${limitMs / 1000} s. If it waits for a login, log in with kubectl first.`);
    if (exitCode !== 0) throw fail(`exited with ${exitCode ?? 'a signal'}. ${this.withoutSecrets(stderr)}`);
    try {
      return credentialSchema.parse((JSON.parse(stdout) as { status?: unknown }).status);
    } catch {
      throw fail('did not print an ExecCredential with a token or a client certificate.');
    }
  }

  /** The plugin's stderr names the cause, but may repeat its arguments, its environment or a credential. */
  private withoutSecrets(stderr: string): string {
    const { args = [], env = [] } = this.entry;
    const given = [...args.map((arg) => arg.replace(/^-[^=]*=?/, '')), ...env.map(({ value }) => value)];
    return given
      .filter((value) => value.length >= 8)
      .reduce((text, value) => text.replaceAll(value, '[redacted]'), stripVTControlCharacters(stderr))
      .replace(/[\w+/=.~-]{24,}/g, (word) => (/\d/.test(word) ? '[redacted]' : word))
      .replace(/(bearer +|(?:token|password|secret|key)["']?(?:=|: *["']))[^\s"']+/gi, '$1[redacted]')
      .replace(/[\s\p{Cc}]+/gu, ' ')
      .slice(-400);
  }
}

/** False when there is no such process or group. */
function signal(target: number, name: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(target, name);
  } catch {
    return false;
  }
}
