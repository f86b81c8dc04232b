// An API server on loopback that serves a fixed set of objects, and a node that answers with fixed text.
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { KubeConfig } from '@kubernetes/client-node';
import { expect } from 'chai';
import { it } from 'mocha';
import { answer as answerTo, causesOf, formatExplanation, toJson } from '../../../helpers/diagnose/explain.js';
import { parseQuestion } from '../../../helpers/diagnose/target.js';
import { Kube } from '../../../helpers/kube/client.js';

const kinds = ['Pod', 'Secret', 'ConfigMap', 'PersistentVolumeClaim', 'Service', 'ResourceQuota'];
const admission = 'admissionregistration.k8s.io/v1';
const groups = {
  Deployment: 'apps/v1',
  StatefulSet: 'apps/v1',
  DaemonSet: 'apps/v1',
  Job: 'batch/v1',
  PodDisruptionBudget: 'policy/v1',
  Queue: 'mail.test/v1',
  EndpointSlice: 'discovery.k8s.io/v1',
};
const clusterGroups = {
  Namespace: 'v1',
  CustomResourceDefinition: 'apiextensions.k8s.io/v1',
  MutatingWebhookConfiguration: admission,
  ValidatingWebhookConfiguration: admission,
  ValidatingAdmissionPolicy: admission,
  ValidatingAdmissionPolicyBinding: admission,
};
const apiVersionOf = (kind: string): string => groups[kind] ?? clusterGroups[kind] ?? 'v1';
const isNamespaced = (kind: string) => kinds.includes(kind) || kind in groups;
const pluralOf = (kind: string) => `${kind.toLowerCase().replace(/s$/, 'se').replace(/y$/, 'ie')}s`;

const loadedAt = Date.now();

/** "Now" is when the question is asked. An object may be made minutes earlier, as the tests are loaded. */
export const secondsFromNow = (seconds: number) => new Date(loadedAt + seconds * 1000).toISOString();

function asOfNow(objects: object[]) {
  const shift = (time: string) => new Date(Date.parse(time) + Date.now() - loadedAt).toISOString();
  return JSON.parse(JSON.stringify(objects).replace(/\d{4}-\d\d-\d\dT[\d:]+\.\d{3}Z/g, shift));
}

export function object(kind: string, name: string, { metadata = {}, ...rest }: Record<string, object | string> = {}) {
  return {
    apiVersion: apiVersionOf(kind),
    kind,
    metadata: { name, uid: name, ...(isNamespaced(kind) && { namespace: 'shop' }), ...(metadata as object) },
    ...rest,
  };
}

export function event(
  about: string,
  reason: string,
  message: string,
  { uid = about, type = 'Normal', container = '', age = 1, metadata = {} } = {},
) {
  const involvedObject = { name: about, uid, fieldPath: container && `spec.containers{${container}}` };
  return object('Event', `${about}.${reason}`, {
    metadata,
    involvedObject,
    type,
    reason,
    message,
    lastTimestamp: secondsFromNow(-age),
  });
}

export function warning(about: string, reason: string, message: string, more = {}) {
  return event(about, reason, message, { type: 'Warning', ...more });
}

/** What `diagnose-log.sh` prints for these lines, newest first. */
export function journal(...lines: [ageSeconds: number, text: string][]) {
  return { 'diagnose-log': ['1000', ...lines.map(([age, text]) => `${1000 - age}.5 ${text}`)].join('\n') };
}

export interface Conditions {
  /** By a part of the path or query: the status to answer with, or `hang`. */
  faults?: Record<string, number | 'hang'>;
  /** Output by script. Without it there is no node access. */
  scripts?: Record<string, string>;
  node?: () => Promise<never>;
  limitMs?: number;
  /** The argument of `why`, in place of the first object. */
  about?: string;
}

/** Explains the first object. */
export async function ask(given, { faults = {}, scripts, node, limitMs = 30_000, about }: Conditions = {}) {
  const objects = asOfNow(given);
  const answer = ({ pathname, searchParams }: URL) => {
    if (pathname === '/apis')
      return {
        groups: ['metrics.test', 'mail.test'].map((name) => ({ name, versions: [{ groupVersion: `${name}/v1` }] })),
      };
    const groupVersion = /^\/apis?\/((?:[^/]+\/)?v1)$/.exec(pathname)?.[1];
    const resources = [...kinds, ...Object.keys({ ...groups, ...clusterGroups })]
      .filter((kind) => apiVersionOf(kind) === groupVersion)
      .map((kind) => ({ kind, name: pluralOf(kind), namespaced: isNamespaced(kind), verbs: ['list', 'delete'] }));
    if (groupVersion) return { groupVersion, resources };
    const [plural, name] = pathname.replace(/^.*\/v1\/(namespaces\/[^/]+\/)?/, '').split('/');
    const fields = Object.fromEntries(
      (searchParams.get('fieldSelector') ?? '').split(',').map((field) => field.split('=')),
    );
    const namespace = /\/namespaces\/([^/]+)\//.exec(pathname)?.[1];
    const isSelected = ({ metadata, spec, involvedObject, reason, type }) =>
      (!namespace || !metadata.namespace || metadata.namespace === namespace) &&
      (fields['spec.nodeName'] ?? spec?.nodeName) === spec?.nodeName &&
      (fields.type ?? type) === type &&
      (fields['involvedObject.name'] ?? involvedObject?.name) === involvedObject?.name &&
      (fields.reason ?? reason) === reason;
    const all = objects.filter((each) => pluralOf(each.kind) === plural && isSelected(each));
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
    const fault = Object.entries(faults).find(([part]) => (url.pathname + url.search).includes(part))?.[1];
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
  const access = {
    script: async (name: string) => scripts?.[name] ?? '',
    // A call to the runtime. `scripts` may have its answer by the method's name, in base64.
    attempt: async (command: string[]) => ({ stdout: scripts?.[command.at(-1)] ?? '', stderr: 'grpc-status: 0' }),
  };
  const open = async () => scripts && ({ access, layout: { kubeletRoot: '/k' } } as never);
  try {
    const question = about ? parseQuestion(about) : { about: 'object' as const, object: objects[0] };
    const explanation = await answerTo({ kube: new Kube(config), node: node ?? open }, question, { limitMs });
    return {
      ...explanation,
      requests,
      text: formatExplanation(explanation),
      json: toJson(explanation),
      causes: causesOf(explanation.finding).map(({ cause }) => cause),
    };
  } finally {
    server.closeAllConnections();
    server.close();
  }
}

export interface Answer extends Conditions {
  /** The first is asked about. */
  objects: object[];
  causes: string[];
  says: (string | RegExp)[];
  never?: string[];
}

/** A test for each entry. */
export function answers(cases: Record<string, () => Answer>): void {
  for (const [title, make] of Object.entries(cases)) {
    it(title, async () => {
      const { objects, causes, says, never = [], ...conditions } = make();
      const { text, healthy, requests, ...answer } = await ask(objects, conditions);
      expect(answer.causes, text).to.deep.equal(causes);
      expect(healthy).to.equal(causes.length === 0);
      for (const words of says) {
        if (typeof words === 'string') expect(text).to.include(words);
        else expect(text).to.match(words);
      }
      for (const words of never) expect(text).to.not.include(words);
      expect(requests.filter((request) => !request.startsWith('GET '))).to.deep.equal([]);
    });
  }
}
