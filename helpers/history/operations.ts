/** What can be done to a cluster, as data. `helpers/operations` applies and undoes it. */
import type { Span } from '../support/duration.js';
import type { CriCall, SpecSummary, VolumeCall } from './states.js';

export const disruptions = ['files', 'cordon', 'restart', 'reboot', 'control-plane'] as const;
export type Disruption = (typeof disruptions)[number];

/**
 * `add-refused` fails an ADD at once, `add-half-done` after every plugin has done its work, `del-refused` a DEL. A slow
 * call begins `slowCniSeconds` late.
 */
export type CniFault = 'add-refused' | 'add-half-done' | 'del-refused' | 'add-slow' | 'del-slow' | { address: string };
export const slowCniSeconds = 4;

export interface CsiFaults {
  /** The driver exits, and serves nothing until this is lifted. */
  down?: boolean;
  /** `fail` refuses, `hang` does the work only once it is lifted, and `time-out` does it and answers that time ran out. */
  calls?: { volume: string; call: VolumeCall; does: 'fail' | 'hang' | 'time-out' }[];
}

/** It holds for `seconds`, from the `nth` such call about a pod whose name begins so. */
export interface CriFault extends Pick<CriCall, 'pod' | 'call' | 'does'> {
  seconds: number;
  nth?: number;
}

/** Someone else's pod that a drain evicts. */
export interface Eviction {
  namespace: string;
  name: string;
  /** Tells it from a later pod of that name. */
  uid?: string;
  /** Absent for a Job's, and for one that never restarts. */
  workload?: string;
  /** What it keeps on its node. */
  boundData: string[];
}

/** Ends an item of `boundData` that goes with the pod, wherever the next one runs. */
export const lostWithPod = ', which is lost';

export interface OnObject {
  /** Only for a kind that podlife's own scenarios do not make. */
  apiVersion?: string;
  kind: string;
  name: string;
  namespace?: string;
}

export interface OnContainer extends OnObject {
  container: string;
}

export interface OnManifest {
  node: string;
  path: string;
  /** As the kubelet names it. */
  pod: string;
  version: string;
}

/** For each kind of operation, what it is given and what it answers. */
export interface Operations {
  /** `asked` is the spec of a pod, or of a controller's pods, before admission. */
  create: { given: OnObject & { asked?: SpecSummary; replicas?: number }; answer: { uid?: string } };
  /** The answer is the period that the API then set, and the `deletionTimestamp`, on the API server's own clock. */
  delete: { given: OnObject & { graceSeconds?: number }; answer: { graceSeconds?: number; deadline?: number } };
  /** `change` says in a few words what the patch does. */
  patch: { given: OnObject & { change: string }; answer: object };
  evict: { given: OnObject; answer: object };
  'roll-out': { given: OnObject; answer: object };
  /** Gives the first container of its template an image that no node has. */
  'break-template': { given: OnObject; answer: object };
  /** Gives it this image back. */
  'roll-back': { given: OnObject & { image: string }; answer: object };
  /** Changes a memory limit in place. `restarts` is what the container's `resizePolicy` asks for. */
  resize: { given: OnContainer & { limitMb: number; restarts?: boolean }; answer: object };
  'set-image': { given: OnContainer & { image: string }; answer: object };
  'add-ephemeral': { given: OnContainer; answer: object };
  'write-manifest': { given: OnManifest & { spec: SpecSummary }; answer: object };
  'remove-manifest': { given: OnManifest; answer: object };
  'edit-api-server': { given: { node: string; spec: SpecSummary }; answer: object };
  /** The answer says when the daemon was surely stopped, if it was kept so for a while. */
  restart: { given: { node: string; daemon: 'kubelet' | 'runtime' }; answer: { stopped?: Span } };
  /** The kubelet is sent STOP and, when this is undone, CONT. */
  'pause-kubelet': { given: { node: string }; answer: object };
  reboot: {
    given: { node: string; how: 'clean' | 'graceful' | 'abrupt' };
    answer: {
      askedAt: number;
      downAt: number;
      /** Only where podlife works the node's power, and so knows that nothing of the old boot ran after this. */
      offAt?: number;
      upAt: number;
      /** As the node itself gives them. They differ if it really rebooted. */
      bootIds: { before: string; after: string };
    };
  };
  drain: { given: { node: string; evictions?: Eviction[] }; answer: object };
  cordon: { given: { node: string }; answer: object };
  /** Marks the node as out of service. */
  taint: { given: { node: string }; answer: object };
  /** Gives the node a label of podlife's, for its pods to select. */
  label: { given: { node: string }; answer: object };
  unlabel: { given: { node: string }; answer: object };
  /** A NoSchedule taint of podlife's own. */
  'close-node': { given: { node: string }; answer: object };
  /** Lays these over the kubelet's configuration file. They take effect at its next start. */
  'configure-kubelet': { given: { node: string; settings: Record<string, unknown> }; answer: object };
  /** Tells the kubelet, as logind would, that the node shuts down and, when this is undone, that it does not after all. */
  'announce-shutdown': { given: { node: string }; answer: object };
  /** The pod's shim is sent STOP and, when this is undone, CONT. */
  'pause-shim': { given: { node: string; pod: string }; answer: object };
  /** The node sends a datagram a second from one socket, to the pod's Service or else to its host port. */
  'open-flow': {
    given: { node: string; pod: string; service?: string; address: string; port: number };
    answer: object;
  };
  /** Puts a proxy with these faults before the runtime's socket. A kubelet uses it from its next start. */
  'fail-cri': { given: { node: string; faults: CriFault[] }; answer: object };
  'block-api': { given: { node: string }; answer: object };
  /** The answer has the plugins' paths, in the order of an ADD. */
  'record-cni': { given: { node: string }; answer: { plugins: string[] } };
  /** Replaces the faults in force. A pod's name also covers the pods of a workload by that name. */
  'fail-cni': { given: { node: string; plugins: string[]; faults: [pod: string, CniFault][] }; answer: object };
  'repeat-del': {
    given: { node: string; plugins: string[]; pod: string; sandbox: string; netns: 'empty' | 'dangling' };
    answer: { errors: string[] };
  };
  /** The answer has the gRPC status, of which 0 is success, and whether the runtime lists the sandbox afterwards. */
  'stop-sandbox': {
    given: { node: string; pod: string; sandbox: string };
    answer: { status: number; message: string; stillListed: boolean };
  };
  /** Kills the process that holds the pod's namespaces, and leaves its containers running. */
  'kill-sandbox': { given: { node: string; pod: string }; answer: object };
  'empty-cni-result': { given: { node: string; pod: string; sandbox: string }; answer: EmptiedResult };
  'start-csi': { given: { node: string; driver: string }; answer: object };
  /** Replaces the faults in force. */
  'fail-csi': { given: { node: string; driver: string; faults: CsiFaults }; answer: object };
  'make-folder': { given: { node: string; folder: string }; answer: object };
  /** For a folder that the kubelet will make, and nothing else would remove. */
  'adopt-folder': { given: { node: string; folder: string }; answer: object };
  /** The mount is at `path`, and by default at `folder/data`. */
  'mount-fuse': { given: { node: string; folder: string; path?: string }; answer: { daemon: string } };
  'kill-fuse': { given: { node: string; claim: string; daemon: string }; answer: object };
  /** Writes a file into the claim's volume, and syncs it. */
  'mark-volume': { given: { node: string; claim: string }; answer: object };
  run: { given: { node: string; command: string[] }; answer: object };
  /** A command of a scenario's own, with the command that undoes it. */
  change: { given: { node: string; what: string; command: string[]; undo: string[] }; answer: object };
  /** One of `prove`'s, in force for the whole attempt. */
  fault: { given: { name: string }; answer: object };
}

export type OperationKind = keyof Operations;
export type Operation<K extends OperationKind = OperationKind> = { [Op in K]: { op: Op } & Operations[Op]['given'] }[K];
export type Answer<K extends OperationKind = OperationKind> = Operations[K]['answer'];

/** `unknown` may or may not have taken effect. */
export type OperationStatus = 'done' | 'refused' | 'unknown';

/** An operation, and all that the history says of it. */
export type Performed<K extends OperationKind = OperationKind> = {
  [Op in K]: Operation<Op> & {
    id: number;
    sentAt: number;
    /** Absent while it is under way. */
    answeredAt?: number;
    outcome: OperationStatus;
    answer?: Answer<Op>;
    /** Why it was not done. */
    message?: string;
    /** The API's reasons for a refusal. */
    causes?: string[];
    undoneAt?: number;
    undoFailure?: string;
  };
}[K];

export interface EmptiedResult {
  /** None where libcni keeps no result. */
  files: string[];
  /** Of each result, which is the version that the runtime speaks to that network's plugins. Absent in older records. */
  cniVersions?: string[];
  /** As the node names it: `containerd://2.1.4`. Absent in older records. */
  runtime?: string;
}
