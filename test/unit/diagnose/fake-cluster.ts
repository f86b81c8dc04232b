// An API server on loopback that serves a fixed set of objects, and a node that answers with fixed text.
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { KubeConfig } from '@kubernetes/client-node';
import { causesOf, explain, formatExplanation } from '../../../helpers/diagnose/explain.js';
import { Kube } from '../../../helpers/kube/client.js';

const kinds = ['Pod', 'Secret', 'ConfigMap', 'PersistentVolumeClaim'];
const pluralOf = (kind: string) => `${kind.toLowerCase()}${kind.endsWith('s') ? 'es' : 's'}`;

export const secondsFromNow = (seconds: number) => new Date(Date.now() + seconds * 1000).toISOString();

export function object(kind: string, name: string, { metadata = {}, ...rest }: Record<string, object | string> = {}) {
  return {
    apiVersion: 'v1',
    kind,
    metadata: { name, uid: name, ...(kinds.includes(kind) && { namespace: 'shop' }), ...(metadata as object) },
    ...rest,
  };
}

export function warning(about: string, reason: string, message: string, uid = about) {
  return object('Event', `${about}.${reason}`, { involvedObject: { name: about, uid }, reason, message });
}

export interface Conditions {
  /** By a part of the path: the status to answer with, or `hang`. */
  faults?: Record<string, number | 'hang'>;
  /** Output by script. Without it there is no node access. */
  scripts?: Record<string, string>;
  node?: () => Promise<never>;
  limitMs?: number;
}

/** Explains the first object. */
export async function ask(objects, { faults = {}, scripts, node, limitMs = 30_000 }: Conditions = {}) {
  const answer = ({ pathname, searchParams }: URL) => {
    if (pathname === '/apis')
      return { groups: [{ name: 'metrics.test', versions: [{ groupVersion: 'metrics.test/v1' }] }] };
    const resources = kinds.map((kind) => ({
      kind,
      name: pluralOf(kind),
      namespaced: true,
      verbs: ['list', 'delete'],
    }));
    if (pathname === '/api/v1') return { groupVersion: 'v1', resources };
    if (pathname === '/apis/metrics.test/v1') return { groupVersion: 'metrics.test/v1', resources: [] };
    const [plural, name] = pathname.replace(/^.*\/v1\/(namespaces\/[^/]+\/)?/, '').split('/');
    const about = /involvedObject.name=(.*)/.exec(searchParams.get('fieldSelector') ?? '')?.[1];
    const all = objects.filter((each) => pluralOf(each.kind) === plural && each.involvedObject?.name === about);
    if (name) return all.find(({ metadata }) => metadata.name === name);
    const from = Number(searchParams.get('continue'));
    const to = from + Number(searchParams.get('limit') ?? all.length);
    return {
      items: all.slice(from, to),
      metadata: to < all.length ? { continue: String(to), remainingItemCount: all.length - to } : {},
    };
  };

  const requests: string[] = [];
  const server = createServer((request, response) => {
    const url = new URL(request.url!, 'http://localhost');
    requests.push(`${request.method} ${url.pathname}`);
    const fault = Object.entries(faults).find(([part]) => url.pathname.includes(part))?.[1];
    if (fault === 'hang') return;
    const body = fault ? undefined : answer(url);
    response.writeHead(fault ?? (body ? 200 : 404)).end(JSON.stringify(body ?? {}));
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');

  const config = new KubeConfig();
  const cluster = {
    name: 'fake',
    server: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    skipTLSVerify: true,
  };
  config.loadFromClusterAndUser(cluster, { name: 'user' });
  const access = { script: async (name: string) => scripts?.[name] ?? '' };
  const open = async () => scripts && ({ access, layout: { kubeletRoot: '/k' } } as never);
  try {
    const explanation = await explain({ kube: new Kube(config), node: node ?? open }, objects[0], { limitMs });
    return {
      ...explanation,
      requests,
      text: formatExplanation(explanation),
      causes: causesOf(explanation.finding).map(({ cause }) => cause),
    };
  } finally {
    server.closeAllConnections();
    server.close();
  }
}
