import { createHash } from 'node:crypto';
import { quote } from 'shlex';
import { manifestText } from '../kube/manifest.js';
import type { Channel } from './driver.js';

/** A line of a file, and its bytes there. `end` is just past the newline. */
export interface FileLine {
  text: string;
  start: number;
  end: number;
}

/**
 * What has been read of a file that is only appended to. A power cut can still shorten it, and others then write
 * where lines were, so an offset alone does not say what is new.
 */
export class FollowedFile {
  /** Reading resumes here if the file still has this line, and otherwise from its beginning. */
  last?: FileLine;
  private readonly digestByEnd = new Map<number, number>();

  constructor(readonly path: string) {}

  take(line: FileLine): 'read before' | 'next' | 'after a tear' {
    const digest = createHash('sha256').update(line.text).digest().readInt32BE();
    if (this.digestByEnd.get(line.end) === digest) return 'read before';
    const followsOn = line.start === (this.last?.end ?? 0);
    this.digestByEnd.set(line.end, digest);
    this.last = line;
    return followsOn ? 'next' : 'after a tear';
  }
}

export interface CommandResult {
  code: number;
  stdout: string;
  stderr: string;
}

export class ConnectionLost extends Error {
  override name = 'ConnectionLost';
}

interface Listeners {
  /** The node's clock, in milliseconds, four times a second. */
  tick(at: number, runnablePerCore: number): void;
  /** A line of the followed file, which may have come before. */
  line(line: FileLine): void;
  ended(): void;
}

interface Pending {
  out: string[];
  err: string[];
  settle(outcome: CommandResult | Error): void;
}

/** The node ticks four times a second, so this much silence is a dead connection. */
const deadAfterMs = 20_000;

/** One connection to a node, over which commands overlap. `manifests/node/session.sh` is the other end. */
export class Session {
  /** Rejects if the connection ends before the node has answered. */
  readonly opened: Promise<void>;
  private endReason?: string;
  private readonly pending = new Map<string, Pending>();
  private readonly watchdog: NodeJS.Timeout;
  private nextId = 0;

  constructor(
    private readonly node: string,
    private readonly channel: Channel,
    private readonly listeners: Listeners,
    silenceMs = deadAfterMs,
  ) {
    let heard = false;
    let unfinished = '';
    this.watchdog = setTimeout(() => {
      heard = false;
      // If podlife itself was frozen, what the node said meanwhile is about to be read.
      setImmediate(() => {
        if (!heard) this.end(`silent for ${silenceMs / 1000} s`);
      });
    }, silenceMs).unref();
    channel.input.on('error', () => undefined);
    // Not readline: it also splits at CR, passes on a line that was cut short, and loses the count of bytes.
    channel.output
      .setEncoding('latin1')
      .on('error', () => undefined)
      .on('data', (chunk: string) => {
        if (this.ended) return;
        heard = true;
        this.watchdog.refresh();
        const lines = (unfinished + chunk).split('\n');
        unfinished = lines.pop() ?? '';
        for (const line of lines) this.receive(line);
      });
    void channel.ended.then((reason) => this.end(reason));
    channel.input.write(manifestText('node/session.sh'));
    this.opened = this.run(['true'], { timeoutMs: silenceMs + 1000 }).then(() => undefined);
    this.opened.catch(() => this.end('it never answered'));
  }

  get ended(): boolean {
    return this.endReason !== undefined;
  }

  run(
    command: string[],
    { input = '', timeoutMs = 60_000 }: { input?: string | Buffer; timeoutMs?: number },
  ): Promise<CommandResult> {
    if (this.ended) return Promise.reject(this.lost());
    if (command.some((word) => word.includes('\0'))) return Promise.reject(new Error('An argument cannot hold a NUL.'));
    const id = String(this.nextId++);
    return new Promise((resolve, reject) => {
      const settle = (outcome: CommandResult | Error): void => {
        clearTimeout(deadline);
        this.pending.delete(id);
        if (outcome instanceof Error) reject(outcome);
        else resolve(outcome);
      };
      const deadline = setTimeout(() => {
        this.send(['cancel', id]);
        settle(new Error(`${command[0] ?? ''} did not finish on ${this.node} in ${timeoutMs / 1000} s.`));
      }, timeoutMs);
      this.pending.set(id, { out: [], err: [], settle });
      this.send(['run', id, Buffer.from(input).toString('base64'), ...command]);
    });
  }

  follow({ path, last }: FollowedFile): void {
    this.send(['follow', path, String(last?.start ?? 0), last?.text ?? '']);
  }

  /** Ends the connection, and the commands that are still running. */
  close(): void {
    for (const id of this.pending.keys()) this.send(['cancel', id]);
    this.end('closed');
  }

  end(reason: string): void {
    if (this.ended) return;
    this.endReason = reason;
    clearTimeout(this.watchdog);
    this.channel.close();
    for (const command of this.pending.values()) command.settle(this.lost());
    this.listeners.ended();
  }

  private send(words: string[]): void {
    this.channel.input.write(`${words.map(quote).join(' ')}\n`);
  }

  private receive(text: string): void {
    if (this.ended) return;
    if (text.startsWith('line:')) this.receiveLine(text.slice('line:'.length));
    else if (text.startsWith('tick:')) this.tick(text.slice('tick:'.length));
    else this.receiveAnswer(text);
  }

  private receiveLine(framed: string): void {
    const [, from, since, bytes] = /^(\d+):(\d+):(.*)$/s.exec(framed) ?? [];
    if (bytes === undefined) return;
    const start = Number(from) + Number(since);
    if (bytes.endsWith('podlife-follow-ended')) this.end('tail ended');
    else this.listeners.line({ text: Buffer.from(bytes, 'latin1').toString(), start, end: start + bytes.length + 1 });
  }

  private receiveAnswer(text: string): void {
    const [kind, id = '', rest = ''] = text.split(':');
    const command = this.pending.get(id);
    const decode = (parts: string[]): string => Buffer.from(parts.join(''), 'base64').toString();
    if (kind === 'out' || kind === 'err') command?.[kind].push(rest);
    if (kind === 'exit')
      command?.settle({ code: Number(rest), stdout: decode(command.out), stderr: decode(command.err) });
  }

  private tick(text: string): void {
    const [seconds = NaN, runnable = 0, cores] = text.split(' ').map(Number);
    this.listeners.tick(seconds * 1000, runnable / (cores || Infinity));
  }

  private lost(): ConnectionLost {
    return new ConnectionLost(`No connection to ${this.node}: ${this.endReason ?? ''}`);
  }
}
