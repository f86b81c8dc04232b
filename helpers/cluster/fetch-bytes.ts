import { proxyFor } from '../kube/proxy.js';

/** Downloads a URL. The proxy is chosen for each host that a redirect leads to. */
export async function fetchBytes(url: string, signal: AbortSignal): Promise<Uint8Array> {
  // Loaded late, since most runs download nothing.
  const { Agent, Pool, ProxyAgent, fetch } = await import('undici');
  const dispatcher = new Agent({
    factory(origin) {
      const proxy = proxyFor(origin);
      return proxy ? new ProxyAgent(proxy) : new Pool(origin);
    },
  });
  try {
    const response = await fetch(url, { signal, dispatcher });
    if (!response.ok) throw new Error(`HTTP ${response.status}`);
    return new Uint8Array(await response.arrayBuffer());
  } catch (error) {
    // fetch says only that it failed, and wraps the reason.
    let reason = error;
    while (reason instanceof Error && reason.cause instanceof Error) reason = reason.cause;
    throw reason;
  } finally {
    await dispatcher.destroy();
  }
}
