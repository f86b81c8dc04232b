// Webhooks and policies that refuse requests in one namespace, and a user who may only read.
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';
import { KubeConfig } from '@kubernetes/client-node';
import { execa } from 'execa';
import { ask } from '../../../helpers/cluster/engine.js';
import type { Sources } from '../../../helpers/diagnose/explain.js';
import { Kube } from '../../../helpers/kube/client.js';
import type { KubeObject } from '../../../helpers/kube/objects.js';
import { notYet, waitFor } from '../../../helpers/kube/wait.js';
import { certificate } from '../../unit/kube/certificates.js';
import type { Fixtures } from './fixtures.js';

const apiVersion = 'admissionregistration.k8s.io/v1';

/** What a gate stands before: these operations on objects of this one's kind, in its namespace. */
export interface Guarded {
  object: KubeObject;
  operations: ('UPDATE' | 'DELETE')[];
}

function scopeOf({ object: { kind, metadata }, operations }: Guarded) {
  return {
    namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': metadata.namespace } },
    rules: [{ apiGroups: [''], apiVersions: ['v1'], resources: [`${kind.toLowerCase()}s`], operations }],
  };
}

/** The API server takes a moment to notice a new gate. It asks none about a second delete that shortens nothing. */
async function inForce({ kube }: Fixtures, { object, operations: [operation] }: Guarded): Promise<void> {
  const call =
    operation === 'DELETE'
      ? ({ method: 'DELETE' } as const)
      : ({ method: 'PATCH', body: {}, contentType: 'application/merge-patch+json' } as const);
  const path = await kube.pathOf(object);
  await waitFor({ what: 'a refusal', limitMs: 30_000, everyMs: 300 }, () =>
    kube.request(path, { ...call, query: { dryRun: 'All', gracePeriodSeconds: 0 }, retryMs: 0 }).then(
      () => notYet('it is allowed'),
      (error: Error) => /webhook|Policy/.test(error.message) || notYet(error.message),
    ),
  );
}

export async function webhook(
  fixtures: Fixtures,
  type: 'Validating' | 'Mutating',
  guarded: Guarded,
  clientConfig: object,
): Promise<string> {
  const { namespace = '' } = guarded.object.metadata;
  const name = `${namespace}.podlife.invalid`;
  const hook = { name, clientConfig, admissionReviewVersions: ['v1'], sideEffects: 'None', ...scopeOf(guarded) };
  await fixtures.create({
    apiVersion,
    kind: `${type}WebhookConfiguration`,
    metadata: { name: namespace },
    webhooks: [hook],
  });
  await inForce(fixtures, guarded);
  return name;
}

export async function policy(fixtures: Fixtures, guarded: Guarded, expression: string): Promise<void> {
  const { namespace: name = '' } = guarded.object.metadata;
  const { rules, namespaceSelector } = scopeOf(guarded);
  const spec = {
    matchConstraints: { resourceRules: rules, namespaceSelector },
    validations: [{ expression, message: 'it must be kept' }],
  };
  await fixtures.create({ apiVersion, kind: 'ValidatingAdmissionPolicy', metadata: { name }, spec });
  await fixtures.create({
    apiVersion,
    kind: 'ValidatingAdmissionPolicyBinding',
    metadata: { name },
    spec: { policyName: name, validationActions: ['Deny'] },
  });
  await inForce(fixtures, guarded);
}

/** The server runs on this machine, but on the control plane's loopback, which takes root on Linux. */
export const canServeWebhook = process.platform === 'linux' && process.getuid?.() === 0;

/** Gives the webhook's clientConfig. */
export async function denyingServer(fixtures: Fixtures): Promise<object> {
  const pid = (await ask(fixtures.engine, ['inspect', '--format', '{{.State.Pid}}', fixtures.node.name])).trim();
  const { cert, key } = certificate('webhook');
  const script = fileURLToPath(new URL('denying-webhook.mjs', import.meta.url));
  const server = execa('nsenter', ['--target', pid, '--net', process.execPath, script], {
    input: JSON.stringify({ cert, key }),
    reject: false,
  });
  fixtures.onClose(async () => server.kill());
  const [port] = await once(server.stdout, 'data', { signal: AbortSignal.timeout(30_000) });
  return { url: `https://127.0.0.1:${String(port).trim()}/`, caBundle: Buffer.from(cert).toString('base64') };
}

/** A service account of `namespace` with Kubernetes' own `view` role, which cannot read webhooks. */
export async function viewer(fixtures: Fixtures, namespace: string): Promise<Sources> {
  const apiGroup = 'rbac.authorization.k8s.io';
  await fixtures.create({
    apiVersion: `${apiGroup}/v1`,
    kind: 'ClusterRoleBinding',
    metadata: { name: namespace },
    roleRef: { apiGroup, kind: 'ClusterRole', name: 'view' },
    subjects: [{ kind: 'ServiceAccount', name: 'default', namespace }],
  });
  const path = `/api/v1/namespaces/${namespace}/serviceaccounts/default/token`;
  const { status } = await fixtures.kube.request<{ status: { token: string } }>(path, {
    method: 'POST',
    body: { spec: {} },
  });
  const config = new KubeConfig();
  config.loadFromClusterAndUser(fixtures.kube.config.getCurrentCluster()!, { name: 'viewer', token: status.token });
  return { kube: new Kube(config), node: async () => undefined };
}
