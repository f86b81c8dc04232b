/**
 * Stands between the kubelet and its runtime, and makes chosen calls about chosen pods fail, wait or lose their answer.
 * It takes the place of the runtime's socket, and gives that back when it ends. `helpers/operations/cri.ts` installs it.
 */
import { once } from 'node:events';
import { appendFileSync, chmodSync, chownSync, existsSync, linkSync, renameSync, rmSync, statSync } from 'node:fs';
import {
  type ClientHttp2Stream,
  type IncomingHttpHeaders,
  type ServerHttp2Stream,
  connect,
  constants,
  createServer,
} from 'node:http2';
import { createConnection } from 'node:net';
import { setTimeout as delay } from 'node:timers/promises';
import { BinaryReader, BinaryWriter, WireType } from '@bufbuild/protobuf/wire';
import type { CriFault } from '../../helpers/history/operations.js';

const { SOCKET: socket = '', FAULTS: faultsText = '[]', LOG: logFile = '' } = process.env;
const [runtimeSocket, ownSocket] = [`${socket}.podlife-runtime`, `${socket}.podlife-proxy`];
const faults = (JSON.parse(faultsText) as CriFault[]).map((fault) => ({ ...fault, calls: 0 }));
const grpc = { headerBytes: 5, ok: '0', deadlineExceeded: '4', unavailable: '14' };
const makesId = ['RunPodSandbox', 'CreateContainer'];

/** By the id of a sandbox or a container. */
const podNames = new Map<string, string>();
/** By fault, when it ends. */
const endTimes = new Map<string, number>();

rmSync(runtimeSocket, { force: true });
linkSync(socket, runtimeSocket);
const runtime = connect('http://localhost', { createConnection: () => createConnection(runtimeSocket) });

/** The text at this path of field numbers. */
function textIn(message: Uint8Array, [number, ...deeper]: number[]): string {
  for (const reader = new BinaryReader(message); reader.pos < reader.len;) {
    const [field, type] = reader.tag();
    if (field === number) return deeper.length > 0 ? textIn(reader.bytes(), deeper) : reader.string();
    reader.skip(type);
  }
  return '';
}

function podOf(call: string, request: Uint8Array): string {
  if (call === 'RunPodSandbox') return textIn(request, [1, 1, 1]);
  if (call === 'PullImage') return textIn(request, [3, 1, 1]);
  return podNames.get(textIn(request, [1])) ?? '';
}

function faultOn(call: string, pod: string): { does: CriFault['does']; leftMs: number } | undefined {
  const fault = faults.find((each) => each.call === call && pod.startsWith(each.pod));
  if (!fault || ++fault.calls < (fault.nth ?? 1)) return undefined;
  // A kubelet pulls one image at a time, so a fault for each pull would add up.
  const key = call === 'PullImage' ? call : `${call} ${fault.pod}`;
  const end = endTimes.get(key) ?? Date.now() + fault.seconds * 1000;
  endTimes.set(key, end);
  return end > Date.now() ? { does: fault.does, leftMs: end - Date.now() } : undefined;
}

/** In the shape of a witness's line. */
function log(pod: string, call: string, does: string, heldMs = 0): void {
  appendFileSync(logFile, `${(Date.now() / 1000).toFixed(3)} ${pod} @cri - ${call} ${does} ${heldMs}\n`);
}

function answer(kubelet: ServerHttp2Stream, status: string, message?: Uint8Array): void {
  const headers = { ':status': 200, 'content-type': 'application/grpc' };
  if (!message) {
    kubelet.respond({ ...headers, 'grpc-status': status, 'grpc-message': 'staged by podlife' }, { endStream: true });
    return;
  }
  const header = Buffer.alloc(grpc.headerBytes);
  header.writeUInt32BE(message.length, 1);
  kubelet.respond(headers, { waitForTrailers: true });
  kubelet.on('wantTrailers', () => kubelet.sendTrailers({ 'grpc-status': status }));
  kubelet.end(Buffer.concat([header, message]));
}

/** Either side's end of the call ends the other's. */
function ask(kubelet: ServerHttp2Stream, headers: IncomingHttpHeaders): ClientHttp2Stream {
  const asked = runtime.request(headers);
  kubelet.on('close', () => asked.close(constants.NGHTTP2_CANCEL));
  asked.on('error', () => kubelet.close(constants.NGHTTP2_INTERNAL_ERROR));
  return asked;
}

function relayAnswer(asked: ClientHttp2Stream, kubelet: ServerHttp2Stream): void {
  let trailers = {};
  asked.on('trailers', (headers: IncomingHttpHeaders) => (trailers = headers));
  kubelet.on('wantTrailers', () => kubelet.sendTrailers(trailers));
  asked.on('response', (headers, flags) => {
    if (kubelet.destroyed) return;
    const isAll = Boolean(flags & constants.NGHTTP2_FLAG_END_STREAM);
    kubelet.respond(headers, isAll ? { endStream: true } : { waitForTrailers: true });
    if (isAll) asked.resume();
    else asked.pipe(kubelet);
  });
}

/** Not through an iterator, which would end the stream in both directions. */
async function bodyOf(stream: ServerHttp2Stream | ClientHttp2Stream): Promise<Buffer> {
  const chunks: Buffer[] = [];
  stream.on('data', (chunk: Buffer) => chunks.push(chunk));
  await once(stream, 'end');
  return Buffer.concat(chunks);
}

async function serve(kubelet: ServerHttp2Stream, headers: IncomingHttpHeaders): Promise<void> {
  const call = /^\/runtime\.v1\.\w+\/(\w+)$/.exec(headers[':path'] ?? '')?.[1] ?? '';
  // podlife's own calls come from curl.
  const isFromKubelet = headers['user-agent']?.includes('grpc-go');
  if (!isFromKubelet || !(makesId.includes(call) || faults.some((fault) => fault.call === call))) {
    relayAnswer(kubelet.pipe(ask(kubelet, headers)), kubelet);
    return;
  }
  const body = await bodyOf(kubelet);
  const request = body.subarray(grpc.headerBytes);
  const pod = podOf(call, request);
  const { does, leftMs = 0 } = faultOn(call, pod) ?? {};
  if (does) log(pod, call, does, does === 'delay' ? leftMs : 0);
  if (does === 'fail') {
    answer(kubelet, grpc.unavailable);
    return;
  }
  if (does === 'delay') await delay(leftMs);
  if (kubelet.destroyed) return;
  // The node has the image of a pod whose pull is staged, and may have no registry.
  if (call === 'PullImage' && faults.some((fault) => pod.startsWith(fault.pod))) {
    const image = textIn(request, [1, 1]);
    answer(kubelet, grpc.ok, new BinaryWriter().tag(1, WireType.LengthDelimited).string(image).finish());
    return;
  }

  const asked = ask(kubelet, headers).end(body);
  if (does !== 'time-out') relayAnswer(asked, kubelet);
  const response = (await bodyOf(asked)).subarray(grpc.headerBytes);
  if (makesId.includes(call) && response.length > 0) podNames.set(textIn(response, [1]), pod);
  if (does !== 'time-out') return;
  log(pod, call, does);
  answer(kubelet, grpc.deadlineExceeded);
}

function takeSocket(): void {
  const { ino } = statSync(ownSocket);
  const isInPlace = (): boolean => statSync(socket, { throwIfNoEntry: false })?.ino === ino;
  process.on('exit', () => {
    if (isInPlace()) renameSync(runtimeSocket, socket);
  });
  const { mode, uid, gid } = statSync(runtimeSocket);
  chownSync(ownSocket, uid, gid);
  chmodSync(ownSocket, mode);
  linkSync(ownSocket, `${ownSocket}-new`);
  renameSync(`${ownSocket}-new`, socket);
  setInterval(() => {
    // The node removes this program once podlife has finished or died.
    if (!isInPlace() || !existsSync(process.argv[1] ?? '')) process.exit(0);
  }, 200);
}

process.on('SIGTERM', () => process.exit(0));
runtime.on('close', () => process.exit(0));
rmSync(ownSocket, { force: true });
createServer()
  .on('stream', (kubelet, headers) => {
    // A call that its caller has given up is no error of the proxy's.
    kubelet.on('error', () => undefined);
    serve(kubelet, headers).catch(() => kubelet.close(constants.NGHTTP2_INTERNAL_ERROR));
  })
  .listen(ownSocket, takeSocket);
