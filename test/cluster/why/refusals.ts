// Deletions that a finalizer holds, or that the API refuses.
import { expect } from 'chai';
import { type KubeObject, ref } from '../../../helpers/kube/objects.js';
import { notYet, waitFor } from '../../../helpers/kube/wait.js';
import type { Bench, Cases } from './asking.js';
import { type Fixtures, deafContainer, finalizer } from './fixtures.js';
import { canServeWebhook, denyingServer, policy, viewer, webhook } from './gates.js';

const absent = { service: { namespace: 'default', name: 'uninstalled' } };

async function configMapIn(fixtures: Fixtures, suffix: string, finalizers?: string[]) {
  const namespace = await fixtures.namespace(suffix);
  const object = await fixtures.create({
    ...ref('ConfigMap', 'kept'),
    metadata: { name: 'kept', namespace, finalizers },
  });
  return { namespace: ref('Namespace', namespace), object };
}

/** An object of a new kind, with a finalizer and no operator. */
async function orphanIn(fixtures: Fixtures, suffix: string) {
  const namespace = await fixtures.namespace(suffix);
  const group = `${namespace}.podlife.invalid`;
  const versions = ['v1', 'v2'].map((name) => ({
    name,
    served: true,
    storage: name === 'v1',
    schema: { openAPIV3Schema: { type: 'object' } },
  }));
  const definition = await fixtures.create<KubeObject & { spec: object }>({
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `queues.${group}` },
    spec: { group, scope: 'Namespaced', names: { plural: 'queues', kind: 'Queue' }, versions },
  });
  // Discovery follows a moment after the definition is established.
  await waitFor({ what: 'the kind to be served', limitMs: 90_000 }, () =>
    fixtures.kube.collectionPath(`${group}/v1`, 'Queue').catch((error) => notYet(error.message)),
  );
  await fixtures.create({
    apiVersion: `${group}/v1`,
    kind: 'Queue',
    metadata: { name: 'mail', namespace, finalizers: [finalizer] },
  });
  return { namespace: ref('Namespace', namespace), definition };
}

async function deleteUntilRefused(fixtures: Fixtures, namespace: KubeObject): Promise<void> {
  await fixtures.kube.delete(namespace);
  await fixtures.until(namespace, 'to be refused', (now) => JSON.stringify(now).includes('ContentDeletionFailed'));
}

const liveWebhookCases: Cases = {
  async 'names a webhook that is alive and denies, with its words'({ fixtures, named, follow }) {
    const { namespace, object } = await configMapIn(fixtures, 'denied');
    const name = await webhook(
      fixtures,
      'Validating',
      { object, operations: ['DELETE'] },
      await denyingServer(fixtures),
    );
    await deleteUntilRefused(fixtures, namespace);
    const text = await named(namespace, 'webhook', name);
    expect(text).to.include('it is under a legal hold');
    await follow(text);
    await fixtures.gone(namespace);
  },

  async "warns that a live webhook may refuse a finalizer's removal, and says how to get past it"({
    fixtures,
    named,
    follow,
  }) {
    const { namespace, object } = await configMapIn(fixtures, 'undecided', [finalizer]);
    const name = await webhook(
      fixtures,
      'Validating',
      { object, operations: ['UPDATE'] },
      await denyingServer(fixtures),
    );
    await fixtures.kube.delete(namespace);
    await follow(await named(namespace, 'finalizer', `may be refused by the webhook ${name}`), 'Also');
    const text = await named(namespace, 'finalizer');
    expect(text).to.not.include('may be refused');
    await follow(text);
    await fixtures.gone(namespace);
  },
};

export const refusalCases: Cases = {
  async 'names the finalizer of an operator that is gone, and what it is on'({ fixtures, named, follow }) {
    const { namespace } = await orphanIn(fixtures, 'finalizer');
    await fixtures.kube.delete(namespace);
    await follow(await named(namespace, 'finalizer', `${finalizer} holds Queue ${namespace.metadata.name}/mail`));
    await fixtures.gone(namespace);
  },

  async 'names a dead webhook that refuses deletions, also to a user who cannot read webhooks'({
    fixtures,
    shared,
    named,
    follow,
  }) {
    const { namespace, object } = await configMapIn(fixtures, 'delete');
    const name = await webhook(fixtures, 'Validating', { object, operations: ['DELETE'] }, absent);
    const readOnly = await viewer(fixtures, shared);
    await deleteUntilRefused(fixtures, namespace);
    expect(await named(namespace, 'webhook', name, readOnly)).to.match(/^Could not look at .*lacks the right/m);
    await follow(await named(namespace, 'webhook', 'Service default/uninstalled does not exist'));
    await fixtures.gone(namespace);
  },

  async "names a dead mutating webhook, and advises a finalizer's removal only once it would pass"({
    fixtures,
    named,
    follow,
  }) {
    const { namespace, object } = await configMapIn(fixtures, 'update', [finalizer]);
    const service = { namespace: await fixtures.namespace('server'), name: 'down' };
    await fixtures.create({
      ...ref('Service', service.name, service.namespace),
      spec: { selector: { app: 'down' }, ports: [{ port: 443 }] },
    });
    await webhook(fixtures, 'Mutating', { object, operations: ['UPDATE'] }, { service });
    await fixtures.kube.delete(namespace);
    const text = await named(namespace, 'webhook', 'has no ready endpoint');
    expect(text).to.include(`${finalizer} holds`).and.not.include('patch configmap');
    await follow(text);
    await follow(await named(namespace, 'finalizer'));
    await fixtures.gone(namespace);
  },

  async "names a policy that denies a deletion, and then a finalizer's removal"({ fixtures, named, follow }) {
    const { namespace, object } = await configMapIn(fixtures, 'policy', [finalizer]);
    await policy(fixtures, { object, operations: ['DELETE', 'UPDATE'] }, "oldObject.metadata.name != 'kept'");
    await deleteUntilRefused(fixtures, namespace);
    await follow(await named(namespace, 'admission-policy', 'it must be kept'));
    await follow(await named(namespace, 'finalizer'));
    await fixtures.gone(namespace);
  },

  async "names the webhook that refuses the kubelet's last delete of a pod"({ fixtures, named, follow, withoutNode }) {
    const namespace = await fixtures.namespace('last');
    const pod = await fixtures.pod(namespace, 'stopped', {
      container: deafContainer,
      spec: { terminationGracePeriodSeconds: 600 },
    });
    await fixtures.kube.delete(await fixtures.ready(pod));
    await webhook(fixtures, 'Validating', { object: pod, operations: ['DELETE'] }, absent);
    await fixtures.killContainers(pod);
    const text = await named(pod, 'webhook', "refuses the kubelet's report");
    await named(pod, 'webhook', 'refuses the deletion of Pod', withoutNode);
    await follow(text);
    await fixtures.gone(pod);
  },

  ...(canServeWebhook && liveWebhookCases),
};

/** While it lasts, no namespace of the cluster can finish its deletion. */
export async function deadConversion({ fixtures, named, follow }: Bench): Promise<void> {
  const { namespace, definition } = await orphanIn(fixtures, 'conversion');
  const conversion = { strategy: 'Webhook', webhook: { conversionReviewVersions: ['v1'], clientConfig: absent } };
  await fixtures.kube.patch(definition, { spec: { conversion } });
  fixtures.onClose(() =>
    fixtures.kube.patch(definition, { spec: { conversion: { strategy: 'None', webhook: null } } }),
  );
  await deleteUntilRefused(fixtures, namespace);
  await follow(await named(namespace, 'conversion-webhook', definition.metadata.name));
  await follow(await named(namespace, 'finalizer'));
  await fixtures.gone(namespace);
}
