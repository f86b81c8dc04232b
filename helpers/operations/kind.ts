import type { Target } from '../cluster/target.js';
import type { History } from '../history/history.js';
import type { Answer, Operation, OperationKind } from '../history/operations.js';
import type { Container, KubeObject, Pod } from '../kube/objects.js';
import type { Hosts } from '../node/hosts.js';
import type { VolumePlace } from '../node/volume-mark.js';
import type { CniWrappers } from './cni-wrappers.js';
import type { DriverPlan } from './csi-driver.js';

/** What an operation is sent with. It is not recorded, since a manifest can hold secrets. */
export interface Payloads {
  create: KubeObject;
  'write-manifest': Pod;
  'edit-api-server': { path: string; manifest: Pod };
  patch: object;
  'break-template': object;
  resize: object;
  'add-ephemeral': Container;
  'fail-cri': Pod;
  'start-csi': DriverPlan;
  'mark-volume': VolumePlace;
  /** For `restart` and `reboot`: what to do while the daemon or the node is down. */
  restart: (() => Promise<unknown>) | undefined;
  reboot: (() => Promise<unknown>) | undefined;
}

/** What an operation gives its caller beside its answer. It is not recorded either. */
export interface Outputs {
  create: KubeObject;
  run: string;
}

export type Payload<K extends OperationKind> = K extends keyof Payloads ? Payloads[K] : undefined;
export type Output<K extends OperationKind> = K extends keyof Outputs ? { output: Outputs[K] } : unknown;

/** What the operations of one run act on. */
export interface Reach {
  target: Target;
  hosts: Hosts;
  cniWrappers: CniWrappers;
  /** Tells the user, as it happens, of what is done to their own workloads. */
  say: (line: string) => void;
  /** Aborts when the run has ended. */
  signal: AbortSignal;
}

/** When, in an attempt's clean-up, a step is taken: before its objects are removed, or once they have gone. */
export type UndoOrder = 'first' | 'last';

export interface Context extends Reach {
  /** The attempt's, to read. */
  history: History;
  /** Aborts when the scenario has ended. */
  attemptSignal: AbortSignal;
  /** Call it before making the change. */
  undoWith: (order: UndoOrder, step: () => Promise<unknown>) => void;
}

/** One kind of operation: whether it is available here, how it is applied, and through `undoWith` how it is undone. */
export interface Kind<K extends OperationKind> {
  /** Why it cannot be done here, and what would enable it. */
  unavailable?(operation: Operation<K>, context: Context, payload: Payload<K>): Promise<string | undefined>;
  apply(operation: Operation<K>, context: Context, payload: Payload<K>): Promise<Answer<K> & Output<K>>;
}

export type Kinds<K extends OperationKind> = { [Op in K]: Kind<Op> };

/** The cluster said no, so nothing changed. */
export class Refused extends Error {
  override name = 'Refused';
}
