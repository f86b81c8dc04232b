import type { Readable, Writable } from 'node:stream';

/** `bash`, running as root in a node's own namespaces, reading commands from `input`. */
export interface Channel {
  input: Writable;
  output: Readable;
  /** Resolves, never rejects, when the connection has ended, with the reason. */
  ended: Promise<string>;
  close(): void;
}

/** After a close, the node has this long to read what was last sent. */
export const closingMs = 1000;

/**
 * `clean` stops services in order, as `docker restart` or `systemctl reboot` does. `graceful` goes through logind, so
 * that the kubelet can delay it. `abrupt` gives nothing on the node a chance to run.
 */
export type Shutdown = 'clean' | 'graceful' | 'abrupt';

export type MachineState = 'running' | 'paused' | 'stopped' | 'removed' | 'engine lost';

export interface NodeShell {
  /** Runs a command on the node and gives its output. */
  run(command: string[]): Promise<string>;
  /** Starts a command that may break the connection, and does not wait for it. */
  launch(command: string[]): Promise<void>;
}

export interface NodeDriver {
  readonly name: 'container' | 'ssh' | 'pod' | 'command';
  /** May reject, or give a channel that ends at once, while the node is down. */
  connect(node: string): Promise<Channel>;
  /** For a driver that can see a node from outside. Nothing if it cannot tell. */
  stateOf?(node: string): Promise<MachineState | undefined>;
  /** For a driver that remembers a node's address. */
  forget?(node: string): void;
  /** Why this driver cannot take a node down that way, and what would enable it. Nothing if it can. */
  cannotShutDown(how: Shutdown): string | undefined;
  /** Begins the shutdown. The node may boot again by itself. */
  shutDown(node: string, how: Shutdown, shell: NodeShell): Promise<void>;
  /** Called once the node's connection has dropped. */
  boot(node: string): Promise<void>;
  /** For a driver whose shutdown leaves the node down until `boot`, so that a killed run would leave it so. */
  readonly power?: {
    /** What a shutdown may change about the node's container. */
    restartPolicy(node: string): Promise<string>;
    /** Puts that back, and boots the node if it is down. */
    restore(node: string, restartPolicy: string): Promise<void>;
  };
  /** Removes whatever the driver put on the cluster. */
  close(): Promise<void>;
}

/** Kubernetes allows only such names, and none of them can be read as an option or as shell syntax. */
export function checkedName(node: string): string {
  if (/^[a-z0-9][a-z0-9.-]*$/.test(node)) return node;
  throw new Error(`${JSON.stringify(node)} is not the name of a node.`);
}
