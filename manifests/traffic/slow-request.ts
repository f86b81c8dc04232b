// Sends one request slowly, and tells what became of it.
import http from 'node:http';
import type { ClientHttp2Session } from 'node:http2';
import { connect } from 'node:net';
import { Duplex, type Writable } from 'node:stream';
import tls from 'node:tls';
import type { SlowRequest, WebProtocol } from '../../helpers/history/application.js';
import { type Address, authorityOf } from './ask.js';

export type Asking = Pick<SlowRequest, 'slow' | 'path'>;
export type Outcome = Pick<SlowRequest, 'status' | 'lost'> & { server?: string };

/** What is sent at once, a byte at a time, and when the request is let go. */
interface Parts {
  start: string;
  padding: string;
  end: string;
}

const dripMs = 250;
const padding = ' '.repeat(32);
/** Counted from the request's last byte. */
const answerMs = 10_000;

/** Frameworks read bodies of these types before they look for a handler: Express the first, and Spring the second. */
const bodies = {
  json: { type: 'application/json', start: '{', padding, end: '}' },
  multipart: { type: 'multipart/form-data; boundary=podlife', start: ' ', padding, end: '\r\n--podlife--\r\n' },
  // A health check for a service whose name is 33 spaces.
  grpc: { type: 'application/grpc', start: '\0\0\0\0\x23\n\x21', padding, end: ' ' },
};

/** Settles with `outcome`, or once no answer has come in time. */
async function drip(
  to: Writable,
  parts: Parts,
  letGo: Promise<unknown>,
  outcome: Promise<Outcome>,
  ends: boolean,
): Promise<Outcome> {
  let sent = 0;
  const write = (text: string): unknown => to.writable && to.write(text);
  write(parts.start);
  const timer = setInterval(() => sent < parts.padding.length && write(parts.padding.charAt(sent++)), dripMs);
  const unanswered = letGo.then(async (): Promise<Outcome> => {
    clearInterval(timer);
    write(parts.padding.slice(sent) + parts.end);
    if (ends && to.writable) to.end();
    return new Promise((resolve) => setTimeout(resolve, answerMs, { lost: 'no answer' }).unref());
  });
  return Promise.race([outcome, unanswered]);
}

function partsOf(address: Address, { slow, path }: Asking): Parts {
  const head = `GET ${path} HTTP/1.1\r\nHost: ${authorityOf(address)}\r\nUser-Agent: podlife\r\n`;
  if (slow === 'headers') return { start: `${head}X-Podlife: slow`, padding, end: '\r\n\r\n' };
  const body = bodies[slow];
  const length = body.start.length + body.padding.length + body.end.length;
  return { ...body, start: `${head}Content-Type: ${body.type}\r\nContent-Length: ${length}\r\n\r\n${body.start}` };
}

export async function overHttp1(
  address: Address,
  protocol: WebProtocol,
  asking: Asking,
  letGo: Promise<unknown>,
): Promise<Outcome> {
  const { host, port } = address;
  const socket =
    protocol === 'https' ? tls.connect({ host, port, rejectUnauthorized: false }) : connect({ host, port });
  // Node's client only parses the answer. What it would send is thrown away, since it cannot send headers slowly.
  const answer = new Duplex({ read: () => undefined, write: (_chunk, _encoding, done) => done() });
  socket.on('data', (data) => answer.push(data)).on('close', () => answer.push(null));
  const outcome = new Promise<Outcome>((resolve) => {
    socket.on('error', ({ code }: NodeJS.ErrnoException) => {
      // An answer that came before a reset is parsed first.
      setImmediate(resolve, { lost: code === 'ECONNREFUSED' ? 'refused' : 'connection reset' });
    });
    const parser = http.request({ createConnection: () => answer }, (response) => {
      const { statusCode: status, headers } = response;
      response.on('error', () => resolve({ lost: 'answer cut short' }));
      response.on('end', () => resolve({ status, server: headers.server?.toString() })).resume();
    });
    parser.on('error', () => resolve({ lost: 'connection closed' })).end();
  });
  return drip(socket.setNoDelay(), partsOf(address, asking), letGo, outcome, false).finally(() => socket.destroy());
}

export async function overHttp2(
  session: ClientHttp2Session,
  { slow, path }: Asking,
  letGo: Promise<unknown>,
): Promise<Outcome> {
  if (session.closed || session.destroyed || slow === 'headers') return { lost: 'refused' };
  const body = bodies[slow];
  const method = slow === 'grpc' ? 'POST' : 'GET';
  const stream = session.request(
    { ':method': method, ':path': path, 'content-type': body.type, te: 'trailers' },
    { endStream: false },
  );
  const outcome = new Promise<Outcome>((resolve) => {
    let status: number | undefined;
    // Node ends the answer of a stream whose connection has closed too, but gives that stream a reset code first.
    const settle = (): void => resolve(status !== undefined && !stream.rstCode ? { status } : { lost: 'stream cut' });
    stream.on('response', (headers) => (status = headers[':status']));
    stream.on('end', settle).on('close', settle).on('error', settle).resume();
  });
  return drip(stream, body, letGo, outcome, true);
}
