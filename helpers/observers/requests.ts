import { z } from 'zod';
import type { HeldPort, HeldRequests, Requests, SlowRequest } from '../history/application.js';
import type { Append } from '../history/entries.js';
import type { Kube } from '../kube/client.js';
import type { KubeObject } from '../kube/objects.js';
import { followLog } from './user-containers.js';

const span = { from: z.number(), to: z.number() };
const lineSchema = z.object({
  ...span,
  now: z.number(),
  port: z.string(),
  how: z.enum(['new', 'kept-alive', 'connect']),
  served: z.number(),
  resent: z.number(),
  dropped: z.array(z.object({ ...span, why: z.string(), count: z.number() })),
});

const askedSchema = z.object({
  asked: z.object({ port: z.string(), protocol: z.enum(['http', 'https', 'tcp']), path: z.string() }),
});

/** Records what `manifests/traffic/client.ts` prints, until the signal aborts. */
export async function followRequests(kube: Kube, pod: KubeObject, append: Append, signal: AbortSignal): Promise<void> {
  const heardUntil = new Map<string, number>();
  // No line arrives before it is printed, so the smallest difference seen is the closest to the true one.
  let offset = Infinity;
  const hear = ({ now, ...requests }: Requests & { now: number }): void => {
    const key = `${requests.port} ${requests.how}`;
    if (requests.to <= (heardUntil.get(key) ?? 0)) return;
    heardUntil.set(key, requests.to);
    offset = Math.min(offset, Date.now() - now);
    const shifted = <S extends { from: number; to: number }>(each: S): S => ({
      ...each,
      from: each.from + offset,
      to: each.to + offset,
    });
    append({ type: 'requests', ...shifted(requests), dropped: requests.dropped.map(shifted) });
  };
  const askedPorts = new Set<string>();
  await followLog(kube, pod, signal, (text) => {
    if (!text.startsWith('{')) return;
    const line: unknown = JSON.parse(text);
    const asked = askedSchema.safeParse(line).data?.asked;
    if (!asked) hear(lineSchema.parse(line));
    else if (!askedPorts.has(asked.port)) {
      append({ type: 'asked', ...asked });
      askedPorts.add(asked.port);
    }
  });
}

/** What `manifests/traffic/holder.ts` has printed so far. */
export interface Holding {
  isHolding?: boolean;
  /** In podlife's time. */
  report?: Pick<HeldRequests, 'ports' | 'silent'>;
}

/** Gives an object that it keeps up to date, until the signal aborts. */
export function followHolder(kube: Kube, pod: KubeObject, signal: AbortSignal): Holding {
  const holding: Holding = {};
  let offset = Infinity;
  const shift = (time: number | undefined): number | undefined => time && time + offset;
  const shiftAll = (requests: SlowRequest[]): SlowRequest[] =>
    requests.map((request) => ({ ...request, from: request.from + offset, to: request.to + offset }));
  const shifted = (port: HeldPort): HeldPort => ({
    ...port,
    ...{ control: shiftAll(port.control), requests: shiftAll(port.requests) },
    ...{ refusedAt: shift(port.refusedAt), goawayAt: shift(port.goawayAt), closedAt: shift(port.closedAt) },
  });
  void followLog(kube, pod, signal, (text) => {
    if (!text.startsWith('{')) return;
    const { now, isHolding, report } = JSON.parse(text) as Holding & { now: number };
    offset = Math.min(offset, Date.now() - now);
    holding.isHolding ??= isHolding;
    holding.report ??= report && { ...report, ports: report.ports.map(shifted) };
  });
  return holding;
}
