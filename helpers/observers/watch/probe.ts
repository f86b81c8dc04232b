/** Sends steady requests to one address of the user's, and records which were dropped. */
import { unescape } from 'node:querystring';
import { finished } from 'node:stream/promises';
import { setInterval as every } from 'node:timers/promises';
import { EnvHttpProxyAgent, request } from 'undici';
import type { Requests } from '../../history/application.js';
import type { Append } from '../../history/entries.js';
import { Refusal } from '../../support/exit.js';

const everyMs = 200;
const timeoutMs = 5000;
const recordEveryMs = 1000;
const tooManyRequests = 429;

const reasons: Record<string, string | undefined> = {
  ECONNREFUSED: 'refused',
  ECONNRESET: 'reset',
  UND_ERR_SOCKET: 'closed',
};

export class Probe {
  /** Without its login and query, which may be secrets. */
  private readonly label: string;
  private readonly dispatcher = new EnvHttpProxyAgent();
  private usualStatus = 200;

  private constructor(private readonly url: URL) {
    this.label = `${url.origin}${url.pathname}`;
  }

  /** Refuses an address that is not served to begin with, since every request to it would count as a drop. */
  static async open(typed: string): Promise<Probe> {
    const url = URL.canParse(typed.trim()) ? new URL(typed.trim()) : undefined;
    if (!url || !['http:', 'https:'].includes(url.protocol))
      throw new Refusal('--probe takes an address that begins with http:// or https://.');
    const probe = new Probe(url);
    const answer = await probe.send();
    if (typeof answer === 'string' || answer >= 500 || [404, tooManyRequests].includes(answer))
      throw new Refusal(`--probe ${probe.label} is not served even now: ${describe(answer)}.`);
    probe.usualStatus = answer;
    return probe;
  }

  /** Until the signal aborts, and then until the requests under way have ended. */
  async run(append: Append, signal: AbortSignal): Promise<void> {
    const underWay = new Set<Promise<unknown>>();
    let [from, served, dropped] = [Date.now(), 0, [] as Requests['dropped']];
    const record = (): void => {
      append({ type: 'requests', port: this.label, how: 'new', from, to: Date.now(), served, resent: 0, dropped });
      [from, served, dropped] = [Date.now(), 0, []];
    };
    const sendOne = async (): Promise<void> => {
      const sentAt = Date.now();
      const answer = await this.send();
      if (typeof answer === 'number' && (answer < 400 || answer === this.usualStatus)) served += 1;
      else if (answer !== tooManyRequests) dropped.push({ why: describe(answer), count: 1, from: sentAt, to: sentAt });
    };
    const turns = every(everyMs);
    while (!(await turns.next()).done && !signal.aborted) {
      const sending: Promise<unknown> = sendOne().then(() => underWay.delete(sending));
      underWay.add(sending);
      if (Date.now() - from >= recordEveryMs) record();
    }
    await turns.return?.();
    await Promise.all(underWay);
    record();
    await this.dispatcher.destroy();
  }

  /** Gives the status of a whole answer, or why none came. Each has a new connection, as a new client would. */
  private async send(): Promise<number | string> {
    const { url, dispatcher } = this;
    const login = unescape(`${url.username}:${url.password}`);
    const headers = {
      'user-agent': 'podlife',
      ...(url.username && { authorization: `Basic ${Buffer.from(login).toString('base64')}` }),
    };
    const signal = AbortSignal.timeout(timeoutMs);
    try {
      const { statusCode, body } = await request(url, { dispatcher, headers, signal, reset: true });
      await finished(body.resume());
      return statusCode;
    } catch (error) {
      const { code = 'failed' } = error as NodeJS.ErrnoException;
      return signal.aborted ? 'timeout' : (reasons[code] ?? code);
    }
  }
}

function describe(answer: number | string): string {
  return typeof answer === 'number' ? `HTTP ${answer}` : answer;
}
