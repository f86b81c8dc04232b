import { existsSync, readFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { CannotConnect } from './cannot-connect.js';
import type { Kube } from './client.js';
import type { ClusterEntry, UserEntry } from './kubeconfig.js';

const folder = '/var/run/secrets/kubernetes.io/serviceaccount';

/** What the kubelet gives every pod, as a kubeconfig would have it. The token's file is read again as it is renewed. */
export function ownAccount(): { cluster: ClusterEntry; user: UserEntry } {
  const { KUBERNETES_SERVICE_HOST: host, KUBERNETES_SERVICE_PORT: port = '443' } = process.env;
  if (!host)
    throw new CannotConnect('--in-cluster is for a pod, and KUBERNETES_SERVICE_HOST is not set here. Use --context.');
  if (!existsSync(join(folder, 'token')))
    throw new CannotConnect('The pod has no token of a service account. Set automountServiceAccountToken: true.');
  const server = `https://${host.includes(':') ? `[${host}]` : host}:${port}`;
  return {
    cluster: { name: 'in-cluster', folder, server, 'certificate-authority': 'ca.crt' },
    user: { name: "the pod's service account", folder, tokenFile: 'token' },
  };
}

/** The node of the pod that podlife runs in. A pod's host name is its name, unless its spec says otherwise. */
export async function ownNode(kube: Kube): Promise<string> {
  const namespace = readFileSync(join(folder, 'namespace'), 'utf8').trim();
  const node = (await kube.get('Pod', hostname(), namespace))?.spec?.nodeName;
  if (!node)
    throw new CannotConnect(
      `podlife must not disrupt its own node, and finds no pod ${namespace}/${hostname()} to learn it from. Give its pod neither a hostname nor hostNetwork.`,
    );
  return node;
}
