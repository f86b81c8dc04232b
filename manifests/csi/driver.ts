/**
 * podlife's CSI node plugin. It is bundled into one script for a stock Node.js image, and serves the kubelet's
 * registration itself, so it needs no sidecar. `helpers/operations/csi-driver.ts` installs it.
 */
import { randomUUID } from 'node:crypto';
import { appendFileSync, mkdirSync, readFileSync, rmSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import { type ServiceDefinition, type handleUnaryCall, Server, ServerCredentials, status } from '@grpc/grpc-js';
import { loadSync } from '@grpc/proto-loader';
import type { CsiFaults } from '../../helpers/history/operations.js';
import type { CsiCall, VolumeCall } from '../../helpers/history/states.js';
import { Incompatible, bind, mountPoints, removeIfThere, unbind } from './mounts.js';

interface Request {
  volumeId: string;
  path: string;
  stagedAt: string;
  readonly?: boolean;
}

/** The names of its volumes begin with PREFIX. FOLDER holds their data, and the faults that it is asked for. */
const { NAME: name = '', NODE: node = '', PREFIX: prefix = '', FOLDER: folder = '', SOCKET: socket = '' } = process.env;
const pollMs = 200;
/** The kubelet asks for an unstage a moment after the last unpublish. */
const quietMs = 1000;

let stopping = false;
let lastCallAt = 0;

/** In the shape of a witness's line. */
function log({ volume, id, call, step, podUid = '-', error = '' }: Omit<CsiCall, 'at'>): void {
  const detail = `${step} ${podUid} ${error.replace(/\s+/g, ' ')}`;
  const line = `${(Date.now() / 1000).toFixed(3)} ${volume} @csi ${id} ${call} ${detail}\n`;
  process.stdout.write(line);
  if (process.env.LOG) appendFileSync(process.env.LOG, line);
}

function faults(): CsiFaults {
  return stopping ? {} : (JSON.parse(readFileSync(`${folder}/faults.json`, 'utf8')) as CsiFaults);
}

async function until(holds: () => boolean | Promise<boolean>): Promise<void> {
  while (!(await holds())) await delay(pollMs);
}

function recorded(call: VolumeCall, work: (request: Request) => Promise<void>): handleUnaryCall<Request, object> {
  const serve = async (request: Request): Promise<{ code: status; message: string } | null> => {
    const { volumeId: volume, path } = request;
    const about = { volume, call, id: randomUUID().slice(0, 8), podUid: /\/pods\/([^/]+)\/volumes\//.exec(path)?.[1] };
    const fault = (): string | undefined =>
      faults().calls?.find((each) => each.volume === volume && each.call === call)?.does;
    log({ ...about, step: 'began' });
    try {
      await until(() => fault() !== 'hang');
      if (fault() === 'fail') throw new Error('staged by podlife');
      await work(request);
      const timesOut = fault() === 'time-out';
      log({ ...about, step: timesOut ? 'timed-out' : 'done' });
      return timesOut ? { code: status.DEADLINE_EXCEEDED, message: 'staged by podlife' } : null;
    } catch (error) {
      const { message } = error as Error;
      log({ ...about, step: 'failed', error: message });
      return { code: error instanceof Incompatible ? status.ALREADY_EXISTS : status.INTERNAL, message };
    } finally {
      lastCallAt = Date.now();
    }
  };
  return ({ request }, reply) => void serve(request).then((error) => reply(error, {}));
}

function answering(answer: object): handleUnaryCall<object, object> {
  return (_, reply) => reply(null, answer);
}

function createServer(): Server {
  const services = loadSync(['csi.proto', 'registration.proto'], { includeDirs: [process.env.CODE ?? ''] });
  const server = new Server();
  server.addService(services['csi.v1.Identity'] as ServiceDefinition, {
    GetPluginInfo: answering({ name, vendorVersion: '1' }),
    GetPluginCapabilities: answering({}),
    Probe: answering({}),
  });
  server.addService(services['csi.v1.Node'] as ServiceDefinition, {
    NodeGetInfo: answering({ nodeId: node }),
    NodeGetCapabilities: answering({ capabilities: [{ rpc: { type: 'STAGE_UNSTAGE_VOLUME' } }] }),
    NodeStageVolume: recorded('stage', ({ volumeId, path }) => {
      mkdirSync(`${folder}/${volumeId}/data`, { recursive: true });
      return bind(`${folder}/${volumeId}/data`, path);
    }),
    NodePublishVolume: recorded('publish', ({ stagedAt, path, readonly }) => bind(stagedAt, path, readonly)),
    NodeUnpublishVolume: recorded('unpublish', ({ path }) => unbind(path).then(() => removeIfThere(path))),
    NodeUnstageVolume: recorded('unstage', ({ path }) => unbind(path)),
  });
  const noteStatus: handleUnaryCall<{ registered?: boolean; error?: string }, object> = ({ request }, reply) => {
    const step = request.registered ? 'done' : 'failed';
    log({ volume: `${prefix}driver`, id: '-', call: 'register', step, error: request.error });
    reply(null, {});
  };
  server.addService(services['pluginregistration.Registration'] as ServiceDefinition, {
    GetInfo: answering({ type: 'CSIPlugin', name, endpoint: socket, supportedVersions: ['1.0.0'] }),
    NotifyRegistrationStatus: noteStatus,
  });
  return server;
}

/** Without its driver a pod never goes. So whatever deletes both at once, the driver outlasts its mounts. */
async function stop(): Promise<void> {
  stopping = true;
  const isOwn = (path: string): boolean => path.includes(`/csi/${name}/`) || path.includes(`/csi/pv/${prefix}`);
  await until(async () => !(await mountPoints()).some(isOwn) && Date.now() - lastCallAt > quietMs);
  rmSync(socket, { force: true });
  process.exit(0);
}

async function main(): Promise<void> {
  process.on('SIGTERM', () => void stop());
  // It stays away without crashing again, which would make the kubelet back off.
  await until(() => !faults().down);
  rmSync(socket, { force: true });
  await new Promise((resolve, reject) =>
    createServer().bindAsync(`unix://${socket}`, ServerCredentials.createInsecure(), (error, port) =>
      error ? reject(error) : resolve(port),
    ),
  );
  // Witnesses, which write to the volumes, do not run as root.
  process.umask(0);
  await until(() => faults().down === true);
  log({ volume: `${prefix}driver`, id: '-', call: 'die', step: 'done' });
  process.exit(1);
}

void main();
