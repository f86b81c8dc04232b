import { BinaryReader, BinaryWriter, WireType } from '@bufbuild/protobuf/wire';
import { type Wait, notYet, waitFor } from '../kube/wait.js';
import { messageOf } from '../support/exit.js';
import { type NodeAccess, scriptCommand } from './node-access.js';

export interface CriAnswer {
  /** The gRPC status: 0 is success. */
  status: number;
  message: string;
}

type CriReply = CriAnswer & { body: Uint8Array };

/** A container or a sandbox, with its pod's UID. */
export interface Listed {
  id: string;
  uid: string;
  name: string;
  isRunning: boolean;
}

const unimplemented = 12;

/**
 * The few CRI calls that podlife makes, through `curl`, since `crictl` is not on every node. The numbers are those of the
 * fields and enum values in CRI's api.proto.
 */
export class Cri {
  constructor(
    private readonly node: NodeAccess,
    private readonly socket: string,
  ) {}

  /** A runtime that has just been started listens, and then answers, only some time later. */
  async untilServing(wait: Omit<Wait, 'what'>): Promise<void> {
    await waitFor({ what: `the runtime of ${this.node.name} to answer`, everyMs: 200, ...wait }, () =>
      this.sandboxesOf('none').catch((error: unknown) => notYet(messageOf(error))),
    );
  }

  async sandboxesOf(podUid: string): Promise<string[]> {
    const selector = Buffer.concat([field(1, 'io.kubernetes.pod.uid'), field(2, podUid)]);
    return (await this.list('ListPodSandbox', field(1, field(3, selector)))).map((sandbox) => text(sandbox, 1));
  }

  async containers(): Promise<Listed[]> {
    const [metadata, state, running, labels] = [3, 6, 1, 8];
    return (await this.list('ListContainers')).map((container) => {
      const uid = fields(container, labels).find((label) => text(label, 1) === 'io.kubernetes.pod.uid');
      return {
        id: text(container, 1),
        uid: text(uid, 2),
        name: text(fields(container, metadata)[0], 1),
        isRunning: number(container, state) === running,
      };
    });
  }

  async sandboxes(): Promise<Listed[]> {
    const [state, ready] = [3, 0];
    return (await this.list('ListPodSandbox')).map((sandbox) => {
      const [metadata] = fields(sandbox, 2);
      return {
        id: text(sandbox, 1),
        uid: text(metadata, 2),
        name: text(metadata, 1),
        isRunning: number(sandbox, state) === ready,
      };
    });
  }

  async stopSandbox(id: string): Promise<CriAnswer> {
    const { status, message } = await this.call('StopPodSandbox', field(1, id));
    return { status, message };
  }

  /** Nothing while the container runs, or once the runtime has forgotten it. */
  async endOf(containerId: string): Promise<{ startedAt: number; finishedAt: number; exitCode: number } | undefined> {
    const [state, exited, startedAt, finishedAt, exitCode] = [3, 2, 5, 6, 7];
    const [status] = fields((await this.call('ContainerStatus', field(1, containerId))).body, 1);
    if (!status || number(status, state) !== exited) return undefined;
    const time = (id: number): number => Number(values(status, id, (reader) => reader.int64())[0] ?? 0) / 1e6;
    return { startedAt: time(startedAt), finishedAt: time(finishedAt), exitCode: number(status, exitCode) };
  }

  private async list(method: string, filter: Uint8Array = new Uint8Array()): Promise<Uint8Array[]> {
    const { status, message, body } = await this.call(method, filter);
    if (status !== 0) throw new Error(`${method} failed on ${this.node.name}: ${message}`);
    return fields(body, 1);
  }

  /** containerd before 1.6 serves only v1alpha2, whose messages are the same. */
  private async call(method: string, request: Uint8Array): Promise<CriReply> {
    const reply = await this.send('v1', method, request);
    if (reply.status !== unimplemented) return reply;
    const older = await this.send('v1alpha2', method, request);
    return older.status === unimplemented ? reply : older;
  }

  private async send(api: 'v1' | 'v1alpha2', method: string, request: Uint8Array): Promise<CriReply> {
    const header = Buffer.alloc(5);
    header.writeUInt32BE(request.length, 1);
    const command = scriptCommand('cri', [this.socket, api, method]);
    const { stdout, stderr } = await this.node.attempt(command, { input: Buffer.concat([header, request]) });
    const status = /^grpc-status: *(\d+)/m.exec(stderr)?.[1];
    if (status === undefined)
      throw new Error(`No answer to ${method} from ${this.socket} on ${this.node.name}: ${stderr.trim()}`);
    return {
      status: Number(status),
      message: decodeURIComponent(/^grpc-message: *(.*)/m.exec(stderr)?.[1] ?? '').trim(),
      body: Buffer.from(stdout, 'base64').subarray(header.length),
    };
  }
}

function field(id: number, value: string | Uint8Array): Uint8Array {
  return new BinaryWriter().tag(id, WireType.LengthDelimited).bytes(Buffer.from(value)).finish();
}

function values<T>(message: Uint8Array, id: number, read: (reader: BinaryReader) => T): T[] {
  const found: T[] = [];
  for (const reader = new BinaryReader(message); reader.pos < reader.len;) {
    const [fieldId, type] = reader.tag();
    if (fieldId === id) found.push(read(reader));
    else reader.skip(type);
  }
  return found;
}

function fields(message: Uint8Array, id: number): Uint8Array[] {
  return values(message, id, (reader) => reader.bytes());
}

function text(message: Uint8Array | undefined, id: number): string {
  return (message && values(message, id, (reader) => reader.string())[0]) ?? '';
}

function number(message: Uint8Array, id: number): number {
  return values(message, id, (reader) => reader.int32())[0] ?? 0;
}
