import { readFile } from 'node:fs/promises';
import type { RequestOptions } from 'node:https';
import { resolve } from 'node:path';
import { KubeConfig } from '@kubernetes/client-node';
import { decodeText } from '../support/text.js';
import { CannotConnect } from './api-error.js';
import { ExecPlugin } from './exec-plugin.js';
import { type ClusterEntry, type UserEntry, cannotRead } from './kubeconfig.js';

/** client-node's configuration for one cluster and one user, and no other. */
export async function configFor(
  context: string,
  cluster: ClusterEntry,
  user: UserEntry,
  pluginLimitMs: number,
  proxyUrl?: string,
): Promise<KubeConfig> {
  const { server, 'tls-server-name': tlsServerName } = cluster;
  const plain = server.startsWith('http:');
  const caData = cluster['certificate-authority-data'] ?? (await base64Of(cluster, cluster['certificate-authority']));
  const certData = user['client-certificate-data'] ?? (await base64Of(user, user['client-certificate']));
  const keyData = user['client-key-data'] ?? (await base64Of(user, user['client-key']));
  const skipTLSVerify = plain || cluster['insecure-skip-tls-verify'] === true;
  // As kubectl does, send no credentials without TLS.
  const login = plain
    ? {}
    : { certData, keyData, username: user.username, password: user.password, authProvider: user['auth-provider'] };

  const config = new KubeConfig();
  config.loadFromOptions({
    clusters: [
      { name: cluster.name, server: server.replace(/\/$/, ''), caData, skipTLSVerify, tlsServerName, proxyUrl },
    ],
    users: [{ name: user.name, impersonateUser: user.as, ...login }],
    contexts: [{ name: context, cluster: cluster.name, user: user.name }],
    currentContext: context,
  });

  const clusterInfo = {
    server,
    'certificate-authority-data': caData,
    'insecure-skip-tls-verify': cluster['insecure-skip-tls-verify'],
    'tls-server-name': tlsServerName,
    'proxy-url': cluster['proxy-url'],
    config: cluster.extensions?.find(({ name }) => name === 'client.authentication.k8s.io/exec')?.extension,
  };
  const plugin =
    user.exec && new ExecPlugin(user.exec, { folder: user.folder, cluster: clusterInfo, limitMs: pluginLimitMs });
  config.addAuthenticator({
    isAuthProvider: () => true,
    async applyAuthentication(_user, options: RequestOptions) {
      const headers = options.headers as Record<string, string | string[]>;
      if (user['as-groups']) headers['Impersonate-Group'] = user['as-groups'];
      if (plain) return;
      const given = user.tokenFile === undefined ? user.token : await textOf(user, user.tokenFile);
      const fetched = given === undefined ? await plugin?.credential() : undefined;
      if (fetched?.clientKeyData)
        Object.assign(options, { cert: fetched.clientCertificateData, key: fetched.clientKeyData });
      const token = (given ?? fetched?.token)?.trim();
      if (!token) return;
      if (/[^ -~]/.test(token))
        throw new CannotConnect(
          `The token of the user "${user.name}" has a line break or a character that is not ASCII.`,
        );
      headers.Authorization = `Bearer ${token}`;
    },
  });
  return config;
}

async function textOf({ folder }: { folder: string }, file: string): Promise<string> {
  const path = resolve(folder, file);
  try {
    return decodeText(await readFile(path));
  } catch (error) {
    // A key pasted where its path belongs must not be repeated.
    throw cannotRead(
      "the kubeconfig's file",
      file.length > 200 || file.includes('\n') ? '(content in place of a path)' : path,
      error,
    );
  }
}

async function base64Of(entry: { folder: string }, file?: string): Promise<string | undefined> {
  return file && Buffer.from(await textOf(entry, file)).toString('base64');
}
