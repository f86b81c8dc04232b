/** Chooses a proxy by the rules of Go, and so of kubectl. Node's libraries differ from them, above all on CIDRs. */
import { BlockList, isIP } from 'node:net';
import { CannotConnect } from './api-error.js';

/** The proxy that the environment names for this URL, if any. */
export function proxyFor(target: string | URL, env: NodeJS.ProcessEnv = process.env): string | undefined {
  const read = (name: string): string => env[name] || env[name.toLowerCase()] || '';
  const url = new URL(target);
  const [variable, usualPort] = url.protocol === 'https:' ? ['HTTPS_PROXY', '443'] : ['HTTP_PROXY', '80'];
  const host = url.hostname.replace(/^\[|\]$/g, '');
  const exempt = ['127.0.0.0/8', '::1', ...read('NO_PROXY').toLowerCase().split(',')];
  const proxy = read(variable).trim();
  if (!proxy || host === 'localhost' || exempt.some((entry) => covers(entry.trim(), host, url.port || usualPort)))
    return undefined;
  const whole = proxy.includes('://') ? proxy : `http://${proxy}`;
  // The value is not repeated, since it may hold a password.
  if (!/^(https?|socks5h?):/i.test(whole) || !URL.canParse(whole))
    throw new CannotConnect(`${variable} is not the URL of an http, https or socks5 proxy.`);
  return new URL(whole).href;
}

/** Whether an entry of NO_PROXY covers the host. One that makes no sense covers nothing. */
function covers(entry: string, host: string, port: string): boolean {
  if (entry === '*') return true;
  const [, network, bits] = /^(.+)\/(\d+)$/.exec(entry) ?? [];
  if (network) return isWithin(host, network, Number(bits));
  const [, name = entry, onlyPort = port] = /^\[(.+)\](?::(\d+))?$/.exec(entry) ?? /^([^:]+):(\d+)$/.exec(entry) ?? [];
  if (!name || onlyPort !== port) return false;
  if (isIP(name) || isIP(host)) return isWithin(host, name);
  const domain = name.replace(/^\*\./, '.');
  return domain.startsWith('.') ? host.endsWith(domain) : `.${host}`.endsWith(`.${domain}`);
}

function isWithin(host: string, network: string, bits?: number): boolean {
  const familyOf = (address: string): 'ipv4' | 'ipv6' => (isIP(address) === 4 ? 'ipv4' : 'ipv6');
  const most = isIP(network) === 4 ? 32 : 128;
  if (!isIP(host) || !isIP(network) || (bits ?? most) > most) return false;
  const list = new BlockList();
  list.addSubnet(network, bits ?? most, familyOf(network));
  return list.check(host, familyOf(host));
}
