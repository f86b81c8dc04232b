// Keeps requests under way on a pod's ports while podlife deletes that pod. It prints a line of JSON when the pod may be
// deleted, and another with what became of them.
import { once } from 'node:events';
import { connect } from 'node:net';
import { setTimeout as delay } from 'node:timers/promises';
import type { HeldPort, SlowRequest, WebProtocol } from '../../helpers/history/application.js';
import { type Address, openSession, protocolsOf } from './ask.js';
import { type Asking, overHttp1, overHttp2 } from './slow-request.js';

export interface HoldTarget extends Address {
  path: string;
  /** From the delete to the soonest TERM. Absent where that is not known, and requests are then kept up throughout. */
  termAfterMs?: number;
  periodMs: number;
}

/** Long enough to span a TERM that is a little late, and shorter than servers' usual limits on reading a request. */
const holdMs = 3000;
/** Each batch begins before the one before it ends, so that some request is always under way. */
const overlapMs = 500;
/** Once the server has shown that it is stopping, this is all that it is asked to wait. */
const lastMs = 1000;
const [leadMs, knockMs, listenMs, afterKillMs] = [200, 200, 10_000, 10_000];

class Port {
  readonly seen: HeldPort;
  private session?: ReturnType<typeof openSession>;
  private readonly stopping = new AbortController();
  private readonly lastCall = once(this.stopping.signal, 'abort').then(() => delay(lastMs));

  constructor(
    private readonly target: HoldTarget,
    protocol: WebProtocol,
  ) {
    this.seen = { port: target.port, protocol, control: [], requests: [] };
  }

  async control(): Promise<void> {
    this.connect();
    this.seen.control = await this.batch();
    this.session?.destroy();
  }

  /** From `leadMs` before the delete. */
  async hold(): Promise<void> {
    const { termAfterMs, periodMs } = this.target;
    const [{ signal }, killedBy] = [this.stopping, Date.now() + periodMs + afterKillMs];
    const knocking = this.knock();
    const wait = (ms: number): Promise<unknown> => delay(ms, undefined, { signal }).catch(() => undefined);
    await wait(termAfterMs ?? 0);
    // Only now, or the server might close it as idle.
    if (!signal.aborted)
      this.connect()
        ?.on('goaway', () => this.note('goawayAt'))
        .on('close', () => this.note('closedAt'));
    const batches: Promise<SlowRequest[]>[] = [];
    while (!signal.aborted && batches.length < (termAfterMs === undefined ? periodMs / (holdMs - overlapMs) + 1 : 2)) {
      batches.push(this.batch());
      await wait(holdMs - overlapMs);
    }
    this.seen.requests = (await Promise.all(batches)).flat();
    const { session } = this;
    if (session && !session.destroyed)
      await Promise.race([new Promise((closed) => session.on('close', closed)), delay(killedBy - Date.now())]);
    this.stopping.abort();
    await knocking;
  }

  private connect(): Port['session'] {
    const { protocol } = this.seen;
    if (protocol.startsWith('h2')) this.session = openSession(this.target, protocol);
    return this.session;
  }

  private note(sign: 'refusedAt' | 'goawayAt' | 'closedAt'): void {
    this.seen[sign] ??= Date.now();
    this.stopping.abort();
  }

  private batch(): Promise<SlowRequest[]> {
    const { target, session, seen } = this;
    const { path } = target;
    const askings: Asking[] = [
      { slow: 'json', path },
      ...(path === '/' ? [] : [{ slow: 'json', path: '/' } as const]),
      ...(session
        ? [{ slow: 'grpc', path: '/grpc.health.v1.Health/Check' } as const]
        : [{ slow: 'multipart', path } as const, { slow: 'headers', path } as const]),
    ];
    const [from, letGo] = [Date.now(), Promise.race([delay(holdMs), this.lastCall])];
    const requests = askings.map(async (asking) => {
      const { server, ...outcome } = await (session
        ? overHttp2(session, asking, letGo)
        : overHttp1(target, seen.protocol, asking, letGo));
      // The pod's address may be gone before a knock has been refused.
      const wasAnswered = seen.control.some(
        (each) => each.slow === asking.slow && each.path === asking.path && !each.lost,
      );
      if (outcome.lost && wasAnswered) this.stopping.abort();
      seen.server ??= server?.slice(0, 64);
      return { ...asking, from, to: Date.now(), ...outcome };
    });
    return Promise.all(requests);
  }

  /** A server that stops gracefully first closes its listener. */
  private async knock(): Promise<void> {
    const { host, port } = this.target;
    while (!this.stopping.signal.aborted) {
      const socket = connect({ host, port }, () => socket.end()).resume();
      socket.on('error', ({ code }: NodeJS.ErrnoException) => code === 'ECONNREFUSED' && this.note('refusedAt'));
      await delay(knockMs);
      socket.destroy();
    }
  }
}

/** A pod with no readiness probe is Ready before it listens. */
async function untilListening({ host, port }: Address): Promise<void> {
  for (const until = Date.now() + listenMs; Date.now() < until;) {
    const socket = connect({ host, port, signal: AbortSignal.timeout(holdMs) });
    const isOpen = await once(socket, 'connect').then(Boolean, () => false);
    socket.on('error', () => undefined).destroy();
    if (isOpen) return;
    await delay(knockMs);
  }
}

function print(line: object): Promise<unknown> {
  return new Promise((written) => process.stdout.write(`${JSON.stringify({ ...line, now: Date.now() })}\n`, written));
}

async function main(targets: HoldTarget[]): Promise<void> {
  await Promise.all(targets.map(untilListening));
  const asked = await Promise.all(
    targets.map(async (target) => ({ target, spoken: await protocolsOf(target, target.path) })),
  );
  const ports = asked.flatMap(({ target, spoken }) => spoken.map((protocol) => new Port(target, protocol)));
  await Promise.all(ports.map((port) => port.control()));
  if (ports.length > 0)
    await Promise.all([...ports.map((port) => port.hold()), delay(leadMs).then(() => print({ isHolding: true }))]);
  const silent = asked.flatMap(({ target, spoken }) => (spoken.length === 0 ? target.port : []));
  await print({ report: { ports: ports.map(({ seen }) => seen), silent } });
  process.exit();
}

process.on('SIGTERM', () => process.exit());
void main(JSON.parse(process.argv.at(-1) ?? '[]') as HoldTarget[]);
