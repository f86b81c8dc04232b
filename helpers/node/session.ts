import { createInterface } from 'node:readline';
import { quote } from 'shlex';
import { manifestText } from '../kube/manifest.js';
import type { Channel } from './driver.js';

export interface Outcome {
  code: number;
  stdout: string;
  stderr: string;
}

export class ConnectionLost extends Error {
  override name = 'ConnectionLost';
}

interface Listeners {
  /** The node's clock, in milliseconds, four times a second. */
  tick(at: number): void;
  /** A line of the followed file. */
  line(line: string): void;
}

interface Pending {
  out: string[];
  err: string[];
  settle(outcome: Outcome | Error): void;
}

/** The node ticks four times a second, so this much silence is a dead connection. */
const silenceMs = 20_000;

/** One connection to a node, over which commands overlap. `manifests/node/session.sh` is the other end. */
export class Session {
  /** Rejects if the connection ends before the node has answered. */
  readonly opened: Promise<void>;
  private endReason?: string;
  private readonly pending = new Map<string, Pending>();
  private nextId = 0;

  constructor(
    private readonly node: string,
    private readonly channel: Channel,
    listeners: Listeners,
  ) {
    const watchdog = setTimeout(() => this.end(`silent for ${silenceMs / 1000} s`), silenceMs).unref();
    channel.input.on('error', () => undefined);
    createInterface({ input: channel.output })
      .on('error', () => undefined)
      .on('line', (text) => {
        if (this.ended) return;
        watchdog.refresh();
        if (text.startsWith('line:')) listeners.line(text.slice('line:'.length));
        else if (text.startsWith('tick:')) listeners.tick(Number(text.slice('tick:'.length)) * 1000);
        else this.receive(text);
      });
    void channel.ended.then((reason) => this.end(reason));
    channel.input.write(manifestText('node/session.sh'));
    this.opened = this.run(['true'], { timeoutMs: silenceMs + 1000 }).then(() => undefined);
  }

  get ended(): boolean {
    return this.endReason !== undefined;
  }

  run(command: string[], { input = '', timeoutMs = 60_000 }: { input?: string | Buffer; timeoutMs?: number }): Promise<Outcome> {
    if (this.ended) return Promise.reject(this.lost());
    const id = String(this.nextId++);
    return new Promise((resolve, reject) => {
      const settle = (outcome: Outcome | Error): void => {
        clearTimeout(deadline);
        this.pending.delete(id);
        if (outcome instanceof Error) reject(outcome);
        else resolve(outcome);
      };
      const deadline = setTimeout(() => {
        settle(new Error(`${command[0] ?? ''} did not finish on ${this.node} in ${timeoutMs / 1000} s.`));
      }, timeoutMs);
      this.pending.set(id, { out: [], err: [], settle });
      this.send(['run', id, Buffer.from(input).toString('base64'), ...command]);
    });
  }

  follow(file: string, skipBytes: number): void {
    this.send(['follow', file, String(skipBytes + 1)]);
  }

  end(reason: string): void {
    if (this.ended) return;
    this.endReason = reason;
    this.channel.close();
    for (const command of this.pending.values()) command.settle(this.lost());
  }

  private send(words: string[]): void {
    this.channel.input.write(`${words.map(quote).join(' ')}\n`);
  }

  private receive(text: string): void {
    const [kind, id = '', rest = ''] = text.split(':');
    const command = this.pending.get(id);
    const decode = (parts: string[]): string => Buffer.from(parts.join(''), 'base64').toString();
    if (kind === 'out' || kind === 'err') command?.[kind].push(rest);
    if (kind === 'exit') command?.settle({ code: Number(rest), stdout: decode(command.out), stderr: decode(command.err) });
  }

  private lost(): ConnectionLost {
    return new ConnectionLost(`No connection to ${this.node}: ${this.endReason ?? ''}`);
  }
}
