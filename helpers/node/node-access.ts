import { EventEmitter } from 'node:events';
import { setTimeout as delay } from 'node:timers/promises';
import pRetry from 'p-retry';
import { manifestText } from '../kube/manifest.js';
import type { NodeDriver, NodeShell } from './driver.js';
import { type CommandResult, FollowedFile, Session } from './session.js';

export interface RunOptions {
  input?: string | Buffer;
  timeoutMs?: number;
}

/** How long a connection that has worked may take to come back. It outlasts a kubelet restart, or a minute's pause. */
const reconnectMs = 75_000;
const pauseMs = 200;

/** The command that runs `manifests/node/NAME.sh`. */
export function scriptCommand(name: string, args: string[]): string[] {
  return ['bash', '-c', manifestText(`node/${name}.sh`), name, ...args];
}

/** Commands on one node, over one connection that is opened again when it drops. */
export class NodeAccess
  extends EventEmitter<{
    tick: [at: number, runnablePerCore: number];
    line: [line: string, afterTear: boolean];
    lost: [];
    reconnected: [];
  }>
  implements NodeShell
{
  private session?: Session;
  private opening?: Session;
  private connecting?: Promise<Session>;
  private followed?: FollowedFile;
  private closed = false;

  constructor(
    readonly name: string,
    readonly driver: NodeDriver,
  ) {
    super();
  }

  get connected(): boolean {
    return this.session?.ended === false;
  }

  /** Runs a command, whatever its exit code. */
  async attempt(command: string[], options: RunOptions = {}): Promise<CommandResult> {
    return (await this.connect()).run(command, options);
  }

  async run(command: string[], options: RunOptions = {}): Promise<string> {
    return this.succeeded(command[0] ?? '', await this.attempt(command, options));
  }

  /** Runs `manifests/node/NAME.sh`. */
  async script(name: string, args: string[] = [], options: RunOptions = {}): Promise<string> {
    return this.succeeded(`${name}.sh`, await this.attempt(scriptCommand(name, args), options));
  }

  async launch(command: string[]): Promise<void> {
    // The pause lets the answer get out before the command breaks the connection.
    await this.run(['setsid', '--fork', 'bash', '-c', 'exec &>/dev/null; sleep 0.2; exec "$@"', 'launch', ...command]);
  }

  /** Replaces a file atomically. The temporary file is hidden, so that the kubelet does not read half of it. */
  async writeFile(path: string, content: string, mode = '644'): Promise<void> {
    await this.script('write-file', [path, mode], { input: content });
  }

  /** Emits each line of a file that is not empty, once, across reconnections and power cuts. */
  async follow(file: string): Promise<void> {
    const session = await this.connect();
    this.followed = new FollowedFile(file);
    session.follow(this.followed);
  }

  connect(retryMs = this.session ? reconnectMs : 0): Promise<Session> {
    if (this.session && this.connected) return Promise.resolve(this.session);
    const retrying = { retries: Infinity, maxRetryTime: retryMs, minTimeout: pauseMs, maxTimeout: 1000 };
    this.connecting ??= pRetry(() => this.open(), {
      ...(retryMs > 0 ? retrying : { retries: 0 }),
      shouldRetry: () => !this.closed,
    }).finally(() => (this.connecting = undefined));
    return this.connecting;
  }

  close(): void {
    this.closed = true;
    this.session?.close();
    this.opening?.close();
  }

  private async open(): Promise<Session> {
    this.refuseIfClosed();
    const session = new Session(this.name, await this.driver.connect(this.name), {
      tick: (at, runnablePerCore) => this.emit('tick', at, runnablePerCore),
      line: (line) => {
        const place = this.followed?.take(line);
        if (place !== 'read before') this.emit('line', line.text, place === 'after a tear');
      },
      ended: () => {
        if (session !== this.session) return;
        this.emit('lost');
        void this.resumeFollowing();
      },
    });
    this.opening = session;
    if (this.closed) session.close();
    await session.opened;
    if (this.followed) session.follow(this.followed);
    const isAgain = this.session !== undefined;
    this.session = session;
    if (isAgain) this.emit('reconnected');
    return session;
  }

  /** The file's lines must come again even if nobody runs a command. */
  private async resumeFollowing(): Promise<void> {
    while (this.followed && !this.closed && !this.connected) {
      await delay(pauseMs);
      await this.connect().catch(() => undefined);
    }
  }

  private refuseIfClosed(): void {
    if (this.closed) throw new Error(`The connection to ${this.name} is closed.`);
  }

  private succeeded(name: string, { code, stdout, stderr }: CommandResult): string {
    if (code !== 0)
      throw new Error(`${name} exited with ${code} on ${this.name}: ${(stderr || stdout).trim().slice(-500)}`);
    return stdout;
  }
}
