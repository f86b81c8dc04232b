import { X509Certificate } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import type { KubeConfig } from '@kubernetes/client-node';
import { ApiError, CannotConnect, Unreachable, hasStatus } from './api-error.js';
import { Kube } from './client.js';
import { configFor } from './credentials.js';
import { type ClusterEntry, type UserEntry, readContext } from './kubeconfig.js';
import { proxyFor } from './proxy.js';

export interface Target {
  context: string;
  kubeconfig?: string;
  /** As the service account of the pod that podlife runs in, with no kubeconfig. */
  inCluster?: boolean;
  /** For the whole connection. A credential plugin may use up to two thirds of it. */
  limitMs?: number;
  /** One of podlife's own clusters is on this machine whatever its address, so no proxy leads to it. */
  isOwn?: boolean;
}

/** Opens the named context, never the current one, and proves that its credentials work. */
export async function connect({
  context,
  kubeconfig,
  limitMs = 18_000,
  isOwn = false,
  inCluster = false,
}: Target): Promise<{ kube: Kube; version: string }> {
  const { cluster, user } = inCluster ? inClusterContext() : await readContext(context, kubeconfig);
  const proxyUrl = cluster['proxy-url'] ?? (isOwn || inCluster ? undefined : proxyFor(cluster.server));
  const kube = new Kube(await configFor(context, cluster, user, Math.round((limitMs * 2) / 3), proxyUrl));
  try {
    const call = { retryMs: 0, timeoutMs: limitMs };
    // Anybody may read /version, but only somebody known may read /api.
    const [about] = await Promise.all([
      kube.request<{ gitVersion?: unknown } | null>('/version', call),
      kube.request('/api', call),
    ]);
    if (typeof about?.gitVersion !== 'string') throw new SyntaxError('no version');
    return { kube, version: about.gitVersion };
  } catch (error) {
    const cause =
      error instanceof CannotConnect ? error.message : explain(error, new URL(cluster.server).origin, kube.config);
    throw new CannotConnect(`Cannot use the context "${context}". ${cause}`);
  }
}

const networkCauses: [code: RegExp, cause: string][] = [
  [/^ABORT_ERR$|TIMEDOUT/, 'gave no answer in time. Check the address, and any VPN or firewall.'],
  [/^ECONNREFUSED$/, 'refused the connection. Is the cluster running?'],
  [/^ENOTFOUND$|^EAI_/, 'has a name that does not resolve.'],
  [/UNREACH$/, 'is unreachable: there is no route to it.'],
  [
    /^CERT_HAS_EXPIRED$|^CERT_NOT_YET_VALID$/,
    "has a certificate that has expired or is not yet valid. Check this machine's clock too.",
  ],
  [/ALTNAME/, 'has a certificate for another name. Correct the address, or set tls-server-name.'],
  [/ALERT.*(CERTIFICATE|UNKNOWN_CA)/, 'rejected the client certificate.'],
  [
    /CERT|SIGNATURE/,
    "has a certificate that the kubeconfig's certificate authority does not vouch for. Was the cluster made again?",
  ],
  [/^EPROTO$|WRONG_VERSION/, 'does not speak TLS.'],
];

/** Nothing that the server said is repeated: a proxy's error page may echo the request. */
function explain(error: unknown, server: string, config: KubeConfig): string {
  const user = `the user "${config.getCurrentUser()?.name ?? ''}"`;
  if (hasStatus(error, 401))
    return `${server} rejected the credentials of ${user}: ${whyRejected(config)}. Log in again or renew them.`;
  if (hasStatus(error, 403)) {
    return error.message.includes('system:anonymous')
      ? `${server} took ${user} for anonymous: the kubeconfig has no credentials that it knows.`
      : `${server} forbids ${user} even to list the API's versions (403).`;
  }
  if (error instanceof ApiError)
    return `${server} answered ${error.status}: it is not a working Kubernetes API server.`;
  if (error instanceof SyntaxError) return `${server} answered, but not as a Kubernetes API server does.`;
  const { code = 'no error code' } = (error instanceof Unreachable ? error.cause : error) as NodeJS.ErrnoException;
  if (code.startsWith('ERR_OSSL'))
    return `The client certificate or key of ${user} is damaged, or they do not match (${code}).`;
  if (!(error instanceof Unreachable))
    return `The credentials of ${user} could not be loaded (${code}). Does kubectl work with them?`;
  const refusal = /Bad response: (\d+)$/.exec(error.message)?.[1];
  if (refusal)
    return `The proxy answered ${refusal} when asked for ${server}. Check proxy-url, or HTTPS_PROXY and NO_PROXY.`;
  const proxy = config.getCurrentCluster()?.proxyUrl ? ', or the proxy before it,' : '';
  return `${server}${proxy} ${networkCauses.find(([pattern]) => pattern.test(code))?.[1] ?? `broke off the connection (${code}).`}`;
}

function whyRejected(config: KubeConfig): string {
  const data = config.getCurrentUser()?.certData;
  const expiry = data ? new Date(new X509Certificate(Buffer.from(data, 'base64')).validTo) : undefined;
  return expiry && expiry < new Date()
    ? `the client certificate expired at ${expiry.toISOString()}`
    : 'they have expired or are not valid there';
}

const serviceAccountFolder = '/var/run/secrets/kubernetes.io/serviceaccount';

/** What the kubelet gives every pod, as a kubeconfig would have it. The token's file is read again as it is renewed. */
function inClusterContext(): { cluster: ClusterEntry; user: UserEntry } {
  const { KUBERNETES_SERVICE_HOST: host, KUBERNETES_SERVICE_PORT: port = '443' } = process.env;
  if (!host)
    throw new CannotConnect('--in-cluster is for a pod, and KUBERNETES_SERVICE_HOST is not set here. Use --context.');
  if (!existsSync(join(serviceAccountFolder, 'token')))
    throw new CannotConnect('The pod has no token of a service account. Set automountServiceAccountToken: true.');
  const server = `https://${host.includes(':') ? `[${host}]` : host}:${port}`;
  return {
    cluster: { name: 'in-cluster', folder: serviceAccountFolder, server, 'certificate-authority': 'ca.crt' },
    user: { name: "the pod's service account", folder: serviceAccountFolder, tokenFile: 'token' },
  };
}

/** The node of the pod that podlife runs in. A pod's host name is its name, unless its spec says otherwise. */
export async function ownNode(kube: Kube): Promise<string> {
  const namespace = readFileSync(join(serviceAccountFolder, 'namespace'), 'utf8').trim();
  const node = (await kube.get('Pod', hostname(), namespace))?.spec?.nodeName;
  if (!node)
    throw new CannotConnect(
      `podlife must not disrupt its own node, and finds no pod ${namespace}/${hostname()} to learn it from. Give its pod neither a hostname nor hostNetwork.`,
    );
  return node;
}
