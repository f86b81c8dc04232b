/** Whether the requests that were under way when a pod was stopped got their answers. */
import { max, min } from 'd3-array';
import type { HeldPort, HeldRequests, SlowRequest, WebProtocol } from '../../history/application.js';
import type { SpecSummary } from '../../history/states.js';
import type { Life } from '../../model/life.js';
import type { WorkloadHistory } from '../../model/workload.js';
import { type Time, formatSeconds, seconds } from '../../support/duration.js';
import { premise, skipUnless } from '../../support/premise.js';
import { type Ruling, allOf, brokenAt, held, heldBut, notExercised } from '../ruling.js';
import { type Advice, advised, lastLinesOf } from './advice.js';
import { crashLoopSince } from './crash-loop.js';
import { stoppedPod, wasKilled } from './stop.js';

const protocolNames: Record<WebProtocol, string> = { http: 'HTTP', https: 'HTTPS', h2: 'HTTP/2', h2c: 'HTTP/2' };
/** From the end of a preStop hook, or from the kubelet's event where there is none, until TERM has surely come. */
const signalMs = 1000;
/** An answer that comes sooner after a sign of the stop may have been on its way already. */
const inTransitMs = 250;
/** These servers treat a connection as idle until a request's headers are complete, and close it when they drain. */
const awaitsOnlyWholeHeaders = /\b(uvicorn|aiohttp)\b/i;

/** From a delete to the soonest TERM for this container. Nothing where a hook or other containers take an unknown time. */
export function termAfterMs(spec: SpecSummary | undefined, container: string | undefined): number | undefined {
  const candidates = spec?.containers.filter(({ name, role }) => role !== 'init' && name === (container ?? name)) ?? [];
  const delays = new Set(
    candidates.map(({ role, preStop }) => (role === 'sidecar' ? undefined : preStop ? preStop.seconds : 0)),
  );
  const [delay] = delays;
  return delays.size === 1 && delay !== undefined ? seconds(Math.min(delay, spec?.graceSeconds ?? delay)) : undefined;
}

/** What is known of one port's stop. */
interface Stop {
  deleted: Time;
  /** Absent where TERM cannot be timed. Its `at` is infinite if the kubelet's event was not seen. */
  term?: Time;
  run?: Life;
  /** The server's first sign of stopping: a refused connection, a GOAWAY or a close. */
  signAt?: number;
}

export function finishesRequests(workload: WorkloadHistory): Ruling {
  const { history, title, states } = workload;
  const snapshot = history.snapshots('held-requests').find(({ subject }) => states.some(({ uid }) => uid === subject));
  const loop = snapshot ? undefined : crashLoopSince(workload, 0, 'its start');
  premise(!loop, `${title} did not recover from the deletion of an earlier pod.\n${loop?.message ?? ''}`, {
    lasting: true,
  });
  workload.skipIfCompleted(snapshot);
  premise(snapshot, `podlife's client did not report on a running pod of ${title}.`);
  const { ports, silent } = snapshot.shows;
  const unheard = silent.map((port) => `Port ${port}, which answered neither HTTP/1 nor HTTP/2.`);
  skipUnless(
    ports.length > 0,
    silent.length > 0
      ? `Needs a port that speaks HTTP or gRPC. ${title} answered neither on ${silent.join(' or ')}.`
      : 'Needs a port that speaks HTTP or gRPC, named by a Service or a container.',
  );
  const stopped = stoppedPod(workload, snapshot.subject);
  workload.skipIfCompleted(stopped);
  premise(stopped, `No running pod of ${title} was deleted.`);
  workload.needsHealthAt(stopped.earliest, 'its pod was deleted');
  const rulings = ports.map((port) => judgePort(workload, port, stopOf(workload, snapshot.shows, port, stopped)));
  const unheld = rulings.every(({ answer, message }) => answer === 'held' && message === '');
  skipUnless(
    !unheld,
    `podlife could hold no request on ${rulings.flatMap(({ notChecked = [] }) => notChecked).join(' ')}`,
  );
  return allOf([...rulings, heldBut(...unheard)]);
}

function stopOf(
  workload: WorkloadHistory,
  report: HeldRequests,
  { port, refusedAt, goawayAt, closedAt }: HeldPort,
  stopped: Time & { runs: Life[] },
): Stop {
  const container = report.containers[port];
  const delayMs = termAfterMs(workload.spec, container);
  const seenAt = report.stopSeenAt ?? Infinity;
  return {
    deleted: stopped,
    term: delayMs === undefined ? undefined : { earliest: stopped.earliest + delayMs, at: seenAt + delayMs + signalMs },
    run: stopped.runs.find((run) => run.container === (container ?? run.container)),
    signAt: min([refusedAt, goawayAt, closedAt], (time) => time),
  };
}

function judgePort(workload: WorkloadHistory, port: HeldPort, stop: Stop): Ruling {
  // The client's clock is read through its log, so its times are never early.
  if (stop.signAt !== undefined && stop.signAt < (stop.term ?? stop.deleted).earliest)
    return notExercised(`The server left ${titleOf(port)} before TERM was due.`);
  return isHttp2(port) ? judgeHttp2(workload, port, stop) : judgeHttp1(workload, port, stop);
}

function judgeHttp1(workload: WorkloadHistory, port: HeldPort, stop: Stop): Ruling {
  const ruling = judgeRequests(workload, port, stop);
  if (ruling) return ruling;
  const canBeHeld = port.control.some((request) => isAnswered(request) && request.to - request.from > signalMs);
  return canBeHeld
    ? notExercised(`No request to ${titleOf(port)} was surely under way when TERM came.`)
    : heldBut(`${titleOf(port)}, which answers or closes before a slow request is whole. ${givePath}`);
}

function judgeHttp2(workload: WorkloadHistory, port: HeldPort, stop: Stop): Ruling {
  const { goawayAt, closedAt } = port;
  const title = titleOf(port);
  if (goawayAt === undefined) {
    if (closedAt === undefined)
      return notExercised(`The connection to ${title} was still open when the client gave up.`);
    const advice = wasKilledAt(workload, stop, closedAt) ? waitsForClients : sendsNoGoaway;
    return failure(workload, stop, closedAt, `On ${title} the connection was closed with no GOAWAY`, advice);
  }
  return (
    judgeRequests(workload, port, stop) ??
    allOf([
      held(`On ${title} it sent GOAWAY before the close.`),
      heldBut(`A stream under way on ${title}, which answers before it has read a request. ${givePath}`),
    ])
  );
}

/** Nothing if the stop neither lost a request nor surely let one finish. */
function judgeRequests(workload: WorkloadHistory, port: HeldPort, stop: Stop): Ruling | undefined {
  const { deleted, term, signAt = Infinity } = stop;
  const title = titleOf(port);
  const requests = port.requests.filter(
    (request) => isAnswered(controlOf(port, request)) && request.lost !== 'refused',
  );
  const isWhole = (request: SlowRequest): boolean =>
    isAnswered(request) && !hasNewError(request, controlOf(port, request));
  const stoppingBy = Math.min(signAt + inTransitMs, term?.at ?? Infinity);
  const answeredAt = max(requests.filter(isWhole), ({ to }) => to) ?? -Infinity;
  if (answeredAt >= stoppingBy) {
    const goaway = isHttp2(port) ? ', after a GOAWAY' : '';
    return held(
      `On ${title} a request under way got its whole answer${goaway}, ${formatSeconds(answeredAt - deleted.at)} after the delete.`,
    );
  }

  // A server need not take what is begun after it has shown that it is stopping.
  const lost = requests.filter(
    (request) => !isWhole(request) && request.to >= deleted.earliest && request.from <= signAt,
  );
  const [first] = lost.toSorted((a, b) => a.to - b.to);
  if (!first) return undefined;
  if (term && lost.every(({ from }) => from > term.earliest + inTransitMs) && answeredAt >= term.earliest + signalMs)
    return notExercised(`TERM came too late to tell whether the request that ${title} lost was under way by then.`);
  // As a server with one worker does: it finishes what it has, and never takes up what came meanwhile.
  const endedWithAnswer = first.from < answeredAt && Math.abs(first.to - answeredAt) < inTransitMs;
  if (!term && endedWithAnswer)
    return heldBut(
      `${title}, which closed just as it had answered a request. podlife can tell whether that was after TERM only if the preStop hook is a plain sleep.`,
    );
  const onlyHeaders = lost.every(({ slow }) => slow === 'headers');
  if (onlyHeaders && awaitsOnlyWholeHeaders.test(port.server ?? ''))
    return heldBut(
      `${title}, which answers before it has read a body, and whose server waits for no request whose headers are incomplete. ${givePath}`,
    );

  const what = `On ${title} a request that was under way was lost (${first.lost ?? `HTTP ${first.status ?? ''}`})`;
  if (wasKilledAt(workload, stop, first.to)) return failure(workload, stop, first.to, what, killedFirst);
  const ruling = failure(workload, stop, first.to, what, exitsAtOnce);
  return onlyHeaders ? { ...ruling, message: `${ruling.message}\n${ifHeadersAreIdle}` } : ruling;
}

function failure(workload: WorkloadHistory, { deleted, run }: Stop, at: number, what: string, advice: Advice): Ruling {
  const seen = `${what}, ${formatSeconds(Math.max(0, at - deleted.at))} after the delete.`;
  const ruling = brokenAt({ lane: run?.lane ?? workload.lane, from: at }, seen);
  return advised(workload, ruling, [{ container: run?.container, ...advice }], lastLinesOf(workload, run?.containerId));
}

function wasKilledAt(workload: WorkloadHistory, { deleted, run }: Stop, at: number): boolean {
  return run !== undefined && wasKilled(workload, run, deleted) && at > (run.death ?? Infinity) - signalMs;
}

function titleOf({ port, protocol }: HeldPort): string {
  return `port ${port} (${protocolNames[protocol]})`;
}

function isHttp2({ protocol }: HeldPort): boolean {
  return protocol.startsWith('h2');
}

function controlOf({ control }: HeldPort, { slow, path }: SlowRequest): SlowRequest | undefined {
  return control.find((request) => request.slow === slow && request.path === path);
}

function isAnswered(request: SlowRequest | undefined): boolean {
  return request?.status !== undefined;
}

/** As from a proxy whose backend has gone. A 503 is an orderly refusal, after which a client may try elsewhere. */
function hasNewError({ status = 0 }: SlowRequest, control: SlowRequest | undefined): boolean {
  return status >= 500 && status !== 503 && status !== control?.status;
}

const givePath = '"ports" in the configuration file can name a path that reads a body, or takes two seconds.';
const ifHeadersAreIdle = `The lost request's headers were incomplete, and a few servers wait only for whole ones. If yours does, ${givePath}`;

const exitsAtOnce: Advice = {
  cause: 'on TERM it exits, or closes its connections, without waiting for the requests that are under way.',
  change: 'on TERM stop listening, finish those requests, and only then exit.',
  field: 'command',
};

const killedFirst: Advice = {
  cause: 'it was killed before it had answered: its grace period leaves it no time after TERM.',
  change: 'raise terminationGracePeriodSeconds to cover the preStop hook and the slowest request.',
  field: 'terminationGracePeriodSeconds',
};

const sendsNoGoaway: Advice = {
  cause:
    'on TERM it exits without telling its HTTP/2 or gRPC clients, which keep one connection and lose the calls on it.',
  change: "on TERM send GOAWAY and finish the open streams, as gRPC's GracefulStop and Node's session.close() do.",
  field: 'command',
};

const waitsForClients: Advice = {
  ...sendsNoGoaway,
  cause: 'it kept its HTTP/2 connections until it was killed. Their clients do not leave unless they are told to.',
};
