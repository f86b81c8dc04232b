// Finds out what a port speaks, by trying each protocol on it.
import http from 'node:http';
import http2 from 'node:http2';
import https from 'node:https';
import { isIPv6 } from 'node:net';
import type { WebProtocol } from '../../helpers/history/application.js';

export interface Address {
  host: string;
  port: number;
}

const askMs = 3000;

export function authorityOf({ host, port }: Address): string {
  return `${isIPv6(host) ? `[${host}]` : host}:${port}`;
}

export function openSession(address: Address, protocol: WebProtocol): http2.ClientHttp2Session {
  const url = `${protocol === 'h2' ? 'https' : 'http'}://${authorityOf(address)}`;
  return http2.connect(url, { rejectUnauthorized: false }).on('error', () => undefined);
}

function speaksHttp1({ host, port }: Address, path: string, protocol: WebProtocol): Promise<boolean> {
  const options = { host, port, path, agent: false, rejectUnauthorized: false, signal: AbortSignal.timeout(askMs) };
  return new Promise((resolve) => {
    const sent = (protocol === 'https' ? https : http).get(options, () => {
      resolve(true);
      sent.destroy();
    });
    sent.on('error', () => resolve(false));
  });
}

function speaksHttp2(address: Address, protocol: WebProtocol): Promise<boolean> {
  const session = openSession(address, protocol);
  return new Promise<boolean>((resolve) => {
    session.on('remoteSettings', () => resolve(true)).on('close', () => resolve(false));
    setTimeout(resolve, askMs, false).unref();
  }).finally(() => session.destroy());
}

/** In turn, since a server with one worker would sit on one question while the others ran out of time. */
export async function protocolsOf(address: Address, path: string): Promise<WebProtocol[]> {
  const spoken: WebProtocol[] = [];
  if (await speaksHttp1(address, path, 'http')) spoken.push('http');
  if (await speaksHttp2(address, 'h2c')) spoken.push('h2c');
  if (spoken.includes('h2c')) return spoken;
  const [overTls, h2] = await Promise.all([speaksHttp1(address, path, 'https'), speaksHttp2(address, 'h2')]);
  // A TLS port may answer plain HTTP too, with an error.
  return overTls || h2 ? [...(overTls ? ['https' as const] : []), ...(h2 ? ['h2' as const] : [])] : spoken;
}
