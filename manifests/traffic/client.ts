// Sends steady traffic to the ports that its argument lists. Each second it prints, for each port and way of dialling, a
// line of JSON with the outcome of the requests that began in that second. A port of unknown protocol gets connections
// until it has been asked what it speaks, and another line gives the answer.
import http from 'node:http';
import https from 'node:https';
import { connect } from 'node:net';
import { setTimeout as delay } from 'node:timers/promises';
import type { Asked, Dialling, Requests, ServicePort } from '../../helpers/history/application.js';
import { protocolsOf } from './ask.js';

export type Target = ServicePort & { host: string };

/** `dropped` says why. */
type Outcome = { dropped?: string; resent?: boolean };

const timeoutMs = 5000;
const windowMs = 1000;
/** A stopped pod can stay in a Service for under a tenth of a second, and a slower client would miss that. */
const pauseMs: Record<Dialling, number> = { new: 20, connect: 50, 'kept-alive': 200 };
/** A connection stays with one pod, so it takes several to reach them all. */
const keptAlive = 4;
const mostAtOnce = 20;
/** A slower path is real work, and asking it so often would be a load test. */
const quickMs = 250;
/** A connection that closes this soon after a request went out was being closed as idle. */
const idleRaceMs = 250;

const plainPaths = ['/', '/podlife'];

const reasons: Record<string, string | undefined> = {
  ECONNREFUSED: 'connection refused',
  ECONNRESET: 'connection reset',
  EPIPE: 'connection reset',
  EHOSTUNREACH: 'no route to the pod',
  ENOTFOUND: 'name not found',
  EAI_AGAIN: 'no answer from DNS',
  ABORT_ERR: 'no answer in 5 s',
};

function reasonOf({ code = 'error' }: NodeJS.ErrnoException): string {
  return reasons[code] ?? (code.startsWith('HPE_') ? 'not HTTP' : code);
}

function open({ host, port }: Target): Promise<Outcome> {
  return new Promise((resolve) => {
    const socket = connect({ host, port, signal: AbortSignal.timeout(timeoutMs) }, () => {
      resolve({});
      socket.resume().end();
    });
    socket.on('error', (error) => resolve({ dropped: reasonOf(error) }));
  });
}

/** By port, a path other than the readiness probe's that was answered quickly and without an error, be it with 404. */
const otherPaths = new Map<string, string>();

async function quickPathAmong(target: Target, paths: string[]): Promise<string | undefined> {
  for (const path of paths) {
    const sentAt = Date.now();
    const { dropped } = await request({ ...target, path, isReadinessPath: false }, false);
    if (dropped === undefined && Date.now() - sentAt < quickMs) return path;
  }
  return undefined;
}

async function findOtherPath(target: Target): Promise<void> {
  const candidates = plainPaths.filter((path) => path !== target.path);
  while (!otherPaths.has(target.name)) {
    const path = await quickPathAmong(target, candidates);
    if (path !== undefined) otherPaths.set(target.name, path);
    await delay(pauseMs['kept-alive']);
  }
}

/** Once it takes connections. It stays `tcp` unless it answers HTTP/1 quickly, and without an error. */
async function ask(target: Target): Promise<Asked> {
  while ((await open(target)).dropped !== undefined) await delay(pauseMs['kept-alive']);
  const protocol = (await protocolsOf(target, '/podlife')).find((each) => each === 'http' || each === 'https');
  // A server's first answers may be slow.
  const path = protocol && (await quickPathAmong({ ...target, protocol }, [...plainPaths, ...plainPaths]));
  return protocol && path ? { port: target.name, protocol, path } : { port: target.name, protocol: 'tcp', path: '/' };
}

/** A 503 on the readiness path is on purpose only if other paths are still served. So every second request asks one. */
function inTurn(target: Target, count: number): Target {
  const other = otherPaths.get(target.name);
  if (other === undefined) return { ...target, isReadinessPath: false };
  return count % 2 === 0 ? target : { ...target, path: other, isReadinessPath: false };
}

function request(target: Target, agent: http.Agent | false, resent = false): Promise<Outcome> {
  const { host, port, path, protocol, isReadinessPath } = target;
  const options = { host, port, path, agent, rejectUnauthorized: false, signal: AbortSignal.timeout(timeoutMs) };
  const sentAt = Date.now();
  return new Promise((resolve) => {
    let answering = false;
    const sent = (protocol === 'https' ? https : http).get(options, (response) => {
      const { statusCode = 0 } = response;
      const failed = statusCode >= 500 && !(statusCode === 503 && isReadinessPath);
      answering = true;
      response.on('error', () => resolve({ dropped: 'answer cut short' }));
      response.on('end', () => resolve({ resent, dropped: failed ? `HTTP ${statusCode}` : undefined })).resume();
    });
    sent.on('error', (error) => {
      // HTTP lets a server close an idle connection at any time, and has a client send such a request again (RFC 9112, 9.3.1).
      const wasIdle = sent.reusedSocket && !answering && Date.now() - sentAt < idleRaceMs;
      const dropped = reasonOf(error);
      resolve(wasIdle && dropped === reasons.ECONNRESET ? request(target, agent, true) : { dropped });
    });
  });
}

function tally(port: string, how: Dialling, from: number, outcomes: (Outcome & { at: number })[]): Requests {
  const dropped = [...new Set(outcomes.flatMap((outcome) => outcome.dropped ?? []))].map((why) => {
    const times = outcomes.filter((outcome) => outcome.dropped === why).map(({ at }) => at);
    return { why, count: times.length, from: Math.min(...times), to: Math.max(...times) };
  });
  const served = outcomes.filter((outcome) => outcome.dropped === undefined);
  const resent = served.filter((outcome) => outcome.resent).length;
  return { port, how, from, to: from + windowMs, served: served.length, resent, dropped };
}

function dial(target: Target, how: Dialling): NodeJS.Timeout {
  const { Agent } = target.protocol === 'https' ? https : http;
  const senders =
    how === 'kept-alive'
      ? Array.from({ length: keptAlive }, () => ({ agent: new Agent({ keepAlive: true }), room: 1, sent: 0 }))
      : [{ agent: false as const, room: mostAtOnce, sent: 0 }];
  let [from, printed] = [Date.now(), Promise.resolve()];
  let begun: Promise<Outcome & { at: number }>[] = [];
  return setInterval(() => {
    const at = Date.now();
    for (; at >= from + windowMs; from += windowMs, begun = []) {
      const [start, outcomes] = [from, Promise.all(begun)];
      printed = printed.then(async () => {
        console.log(JSON.stringify({ ...tally(target.name, how, start, await outcomes), now: Date.now() }));
      });
    }
    for (const sender of senders.filter(({ room }) => room > 0)) {
      sender.room--;
      const outcome = how === 'connect' ? open(target) : request(inTurn(target, sender.sent++), sender.agent);
      begun.push(outcome.then((each) => ({ ...each, at })).finally(() => sender.room++));
    }
  }, pauseMs[how]);
}

async function send(target: Target): Promise<void> {
  if (target.protocol !== 'tcp' && !target.isUnknown) {
    dial(target, 'new');
    dial(target, 'kept-alive');
    if (target.isReadinessPath) await findOtherPath(target);
    return;
  }
  const connecting = dial(target, 'connect');
  if (!target.isUnknown) return;
  const asked = await ask(target);
  console.log(JSON.stringify({ asked }));
  if (asked.protocol === 'tcp') return;
  clearInterval(connecting);
  await send({ ...target, protocol: asked.protocol, path: asked.path, isUnknown: false });
}

process.on('SIGTERM', () => process.exit());
for (const target of JSON.parse(process.argv.at(-1) ?? '[]') as Target[]) void send(target);
