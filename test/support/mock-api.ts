// An API server on loopback, as far as a test makes it one.
import { once } from 'node:events';
import { createServer as createPlainServer } from 'node:http';
import { createServer as createTlsServer } from 'node:https';
import { text } from 'node:stream/consumers';
import { KubeConfig } from '@kubernetes/client-node';
import { Kube } from '../../helpers/kube/client.js';

const resources = [
  { kind: 'Pod', name: 'pods/status', namespaced: true },
  { kind: 'Pod', name: 'pods', namespaced: true },
  { kind: 'Secret', name: 'secrets', namespaced: true },
  { kind: 'Event', name: 'events', namespaced: true },
  { kind: 'Namespace', name: 'namespaces', namespaced: false },
  { kind: 'Node', name: 'nodes', namespaced: false },
];

/**
 * `handle` is given every call but discovery, and answers with `call.reply(status, body)`, through `call.response`, or
 * not at all.
 */
export async function mockApi(handle, tls?) {
  const calls = [];
  const listener = async (request, response) => {
    const { pathname: path, searchParams } = new URL(request.url, 'http://127.0.0.1');
    const sent = await text(request).catch(() => '');
    const reply = (status, body = {}) =>
      void response.writeHead(status).end(typeof body === 'string' ? body : JSON.stringify(body));
    if (path === '/api/v1') return reply(200, { resources });
    const { method, headers, socket } = request;
    const query = Object.fromEntries(searchParams);
    const call = {
      method,
      path,
      query,
      headers,
      socket,
      body: sent && JSON.parse(sent),
      response,
      reply,
      at: performance.now(),
    };
    calls.push(call);
    handle(call, calls.length);
  };
  const server = tls ? createTlsServer(tls, listener) : createPlainServer(listener);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `${tls ? 'https' : 'http'}://127.0.0.1:${server.address().port}`;
  const config = new KubeConfig();
  config.loadFromClusterAndUser({ name: 'mock', server: url, skipTLSVerify: true }, { name: 'tester' });
  const close = async () => {
    server.close();
    server.closeAllConnections();
  };
  return { url, calls, server, close, kube: new Kube(config) };
}
