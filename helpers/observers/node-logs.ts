import { randomUUID } from 'node:crypto';
import pMemoize from 'p-memoize';
import { notYet, waitFor } from '../kube/wait.js';
import type { Host, Hosts } from '../node/hosts.js';
import { lines, witnessPattern } from '../node/scratch.js';
import { formatSeconds } from '../support/duration.js';
import type { Clocks } from './clock.js';
import type { Feed } from './feed.js';
import { entriesOf, parseLine } from './witness-line.js';

/** For the lines that were written while the connection was down to arrive. */
const catchUpMs = 1000;

/** Follows the one file on each node that its witnesses append to, which outlives their pods and a reboot. */
export class NodeLogs {
  private readonly marksSeen = new Set<string>();

  constructor(
    private readonly hosts: Hosts,
    private readonly feed: Feed,
    private readonly clocks: Clocks,
  ) {}

  /** Resolves when the node's clock has been read and its log is being followed. */
  readonly follow = pMemoize(async (node: string): Promise<Host> => {
    const { feed } = this;
    const host = await this.hosts.open(node);
    const { access } = host;
    const clock = this.clocks.of(node);
    const nodeTime = async (): Promise<number> => Number(await access.run(['date', '+%s.%N'])) * 1000;
    for (let sample = 0; sample < 3; sample++) clock.sample(await nodeTime());
    clock.fix();

    let lostAt = Date.now();
    const readClockAgain = async (): Promise<void> => {
      const [from, askedAt] = [lostAt, Date.now()];
      const stepMs = Math.abs(clock.followStep(await nodeTime(), askedAt));
      if (stepMs === 0) return;
      const why = `The clock of ${node} stepped by ${formatSeconds(stepMs)}.`;
      feed.tell({ source: 'witness', subject: node, why, from, to: Date.now() + catchUpMs });
    };
    access.on('tick', (at, runnablePerCore) => clock.tick(at, runnablePerCore));
    access.on('line', this.reader(node));
    access.on('lost', () => {
      lostAt = clock.interrupt();
      feed.beginBlindSpot({ source: 'node', subject: node, why: `The connection to ${node} was lost.`, from: lostAt });
    });
    access.on('reconnected', () => {
      feed.endBlindSpot({ source: 'node', subject: node }, Date.now() + catchUpMs);
      // If the connection drops again, the next one reads it.
      readClockAgain().catch(() => undefined);
    });
    await access.follow(logFileOf(host));
    return host;
  });

  /**
   * The witnesses that run there, each as "POD CONTAINER", of the pods whose names begin so. It resolves once every line
   * logged until now has been recorded.
   */
  async running(node: string, prefix?: string): Promise<string[]> {
    const host = await this.follow(node);
    const mark = `mark ${randomUUID()}`;
    const pattern = prefix === undefined ? '' : witnessPattern(`${prefix}[^ ]*`);
    const found = await host.access.script('witness-alive', [logFileOf(host), mark, pattern]);
    await waitFor({ what: `the witness log of ${node} to be read`, limitMs: 60_000 }, async () => {
      await host.access.connect();
      return this.marksSeen.delete(mark) || notYet('it is behind');
    });
    return lines(found);
  }

  async catchUp(node: string): Promise<void> {
    await this.running(node);
  }

  /** Whatever a power cut tore out lies between the last line heard and the next. */
  private reader(node: string): (text: string, afterTear: boolean) => void {
    const { feed } = this;
    const clock = this.clocks.of(node);
    const source = { source: 'witness', subject: node } as const;
    let lastAt = Date.now();
    return (text, afterTear) => {
      const whole = wholeLineIn(text, afterTear);
      const [mark, line] = [/mark [\da-f-]{36}$/.exec(whole)?.[0], parseLine(whole)];
      if (afterTear || whole !== text || (mark === undefined ? !line : mark !== whole))
        feed.beginBlindSpot({ ...source, why: `The witness log on ${node} is torn.`, from: lastAt });
      if (mark) this.marksSeen.add(mark);
      if (!line && !mark) return;
      lastAt = line ? clock.toOwn(line.at) : Date.now();
      feed.endBlindSpot(source, lastAt);
      if (line && !mark) for (const entry of entriesOf(line, node, clock)) feed.ownerOf(line.pod)?.append(entry);
    };
  }
}

/**
 * A log can be cut in mid-line, and the next line then follows on that stump. After NUL bytes comes either a whole line
 * or the end of one, which can look whole but for the first digits of its time.
 */
function wholeLineIn(text: string, afterTear: boolean): string {
  const last = /^.*(\d{10}\.\d+ podlife-.*)$/.exec(text)?.[1];
  return last ?? (afterTear && /^\d{1,9}\./.test(text) ? '' : text);
}

function logFileOf({ scratch }: Host): string {
  return `${scratch.path}/witness/log`;
}
