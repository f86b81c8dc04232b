/** What is recorded of API objects and of nodes. Nothing that can hold a secret is, such as a container's environment. */
import type { HeldRequests, Listing } from './application.js';

export interface Hook {
  /** `exec`, `httpGet` or `sleep`. */
  action: string;
  /** Known of a sleep, of a command that only sleeps, and of a witness's hooks. */
  seconds?: number;
}

export interface ContainerSummary {
  name: string;
  role: 'init' | 'sidecar' | 'app';
  preStop?: Hook;
  postStart?: Hook;
  readinessProbe?: boolean;
  livenessProbe?: KillingProbe;
  startupProbe?: KillingProbe;
  /** It has a restart policy or rules of its own, and is no sidecar. */
  overridesRestart?: boolean;
  /** Where those come to a restart for these exit codes, and for no other. */
  restartsOnCodes?: number[];
}

export interface KillingProbe {
  /** In place of the pod's period. */
  graceSeconds?: number;
  /** Known of a witness's probes. */
  neverPasses?: boolean;
}

/** The part of a pod's spec that its life depends on. */
export interface SpecSummary {
  graceSeconds: number;
  restartPolicy: string;
  containers: ContainerSummary[];
  deadlineSeconds?: number;
  hasRuntimeClass?: boolean;
  claims?: string[];
  /** Those that it mounts. */
  configMaps?: string[];
}

export interface ContainerState {
  name: string;
  init?: boolean;
  id?: string;
  is: 'waiting' | 'running' | 'terminated';
  reason?: string;
  restarts: number;
  startedAt?: number;
  finishedAt?: number;
  exitCode?: number;
  /** In bytes, as its status gives it. */
  memoryLimit?: number;
  /** The run before this one. */
  previous?: { id?: string; startedAt?: number; finishedAt: number; exitCode?: number; reason?: string };
}

export interface PodStatus {
  phase: string;
  ready: boolean;
  /** Such as `Evicted` or `DeadlineExceeded`. */
  reason?: string;
  /** The reason of its DisruptionTarget condition, such as `PreemptionByScheduler`. */
  disruption?: string;
  /** Whether the kubelet has refused to admit it. */
  rejected?: boolean;
  node?: string;
  address?: string;
  /** When the kubelet took it on, rounded down to a second. */
  startedAt?: number;
  /** The period in force, once it is being deleted. */
  graceSeconds?: number;
  finalizers?: string[];
  mirror?: boolean;
  /** The workload of podlife's that it belongs to. */
  owner?: string;
  containers: ContainerState[];
  /** In words, for a wait that runs out. */
  summary: string;
}

export interface ObjectStates {
  Pod: PodStatus;
  Namespace: { conditions: { holds: boolean; message: string }[] };
  PersistentVolumeClaim: { phase?: string; volume?: string };
  PersistentVolume: { phase?: string };
  /** Of the `expected` pods, it keeps `desired` healthy. */
  PodDisruptionBudget: { healthy?: number; desired?: number; expected?: number };
  EndpointSlice: { endpoints: { pod: string; ready: boolean; terminating: boolean }[] };
  ConfigMap: object;
  Deployment: object;
  StatefulSet: object;
}

export type WatchedKind = keyof ObjectStates;

export interface PodFile {
  uid: string;
  kind: string;
  path: string;
}

/** What a node runs and holds for one pod. Limits are in bytes, and absent where there is none. */
export interface PodOnNode {
  bootedAt: number;
  running: { name: string; id: string; hasCgroup: boolean; memoryLimit?: number }[];
  /** Of the pod's own cgroup. */
  memoryLimit?: number;
  /** Each is a `sandbox`, a `cgroup`, a `directory`, a `mount` or a `lease`. */
  holds: { kind: string; name: string }[];
  /** How many the runtime knows, running or not. Absent in older records. */
  sandboxes?: number;
  /** By container, how many of its runs the kubelet has a file of, and how many the runtime knows. */
  kept: { name: string; terminationLogs: number; containers: number }[];
  /** Those that a signal has stopped, or that wait in the kernel. */
  haltedShims: { pid: number; isStopped: boolean }[];
}

/** What a look at something that cannot be watched shows. Each is about a node, unless it says otherwise. */
export interface Snapshots {
  /** `things` are the lines of `manifests/node/network-state.sh`. */
  network: { things: string[]; leases: 'kept' | 'wiped at boot' | 'unreadable' };
  files: PodFile[];
  /** Both of those, beside the node's pods as the API lists them. */
  holdings: { network: Snapshots['network']; files: PodFile[]; podUids: string[]; addresses: string[] };
  'node-status': { ready: boolean; unreachable?: boolean; leaseRenewedAt: number } | { error: string };
  /** Other people's workloads that have pods there. */
  residents: Record<string, Member[]>;
  /** Whether the CNI recorder still stands in for every plugin. */
  'cni-recorder': { inPlace: boolean };
  'host-port': { port: number; answeredBy?: string };
  /** About a path on the scenario's node. */
  stat: { error?: string };
  /** About a claim: the volume bound to it, or null once that is gone. */
  volume: { phase: string; policy: string; message?: string } | null;
  /** About a claim: what its CSI volume holds of the node while it is in use. Without the right, no `attachments`. */
  'csi-volume': { staged: string[]; published: string[]; attachments?: string[] };
  /** The same, once it is no longer in use. */
  'csi-release': Snapshots['csi-volume'];
  /** About a pod, by its UID. */
  'pod-on-node': PodOnNode;
  /** About a pod that has gone, by its UID: what still sends traffic to its address, which no other pod has. */
  'traffic-to-pod': { address: string; leads: { kind: 'rule' | 'flow'; node: string }[]; unread?: string[] };
  /** About a pod. */
  events: { reason: string; message: string }[];
  /** About a container, by its id: what the runtime says once it has exited. */
  'container-run': { startedAt: number; finishedAt: number; exitCode: number };
  /** About a container, by its id: its first process, and then the others. */
  processes: { name: string; onTerm: 'handles' | 'ignores' | 'default' }[];
  /** About a container, by its id: the last lines. */
  log: { pod: string; container: string; text: string };
  /** About a claim: whether the file that `mark-volume` wrote is there, and whether any other is. */
  'volume-mark': { found: boolean; isOtherwiseEmpty?: boolean };
  /** About a pod, by its UID. */
  'held-requests': HeldRequests;
  /** About a workload, by its id. */
  listing: Listing;
  /** About a Job, by its id: it has ended, and this is the message of its Failed condition, if it has one. */
  job: { failure?: string };
  /** About an object that a scenario applied, as `KIND NAME`. */
  object: { exists: boolean };
  /** About a namespace that is being deleted: the objects that a finalizer of the manifests' still holds. */
  held: { kind: string; name: string; finalizers: string[] }[];
  /** About the run: all so far. `unread` has the nodes whose logs are not all among them. */
  'teardown-errors': {
    errors: string[];
    read: string[];
    unread: string[];
    /** The nodes whose log was read with a part missing. */
    lost?: string[];
    /** The CNI binaries that the nodes are configured with. Absent in older records. */
    plugins?: string[];
  };
  /** About the run. */
  leftovers: { things: string[]; nodes: number };
}

export type SnapshotKind = keyof Snapshots;

/** A pod of anyone's workload. */
export interface Member {
  node: string;
  ready: boolean;
  restarts: number;
  /** Of the container that has run longest. Absent unless all run. */
  startedAt?: number;
  summary: string;
}

export interface CniCall {
  at: number;
  pod: string;
  sandbox: string;
  command: string;
  plugin: string;
  /** `runtime` for the runtime's own call, `staged` or `delayed` for one that the scenario made fail or wait, or `replay`. */
  origin: string;
  ok: boolean;
  /** Whether the sandbox had an address lease after the call: `held`, `free` or `unknown`. */
  lease: string;
  error: string;
}

/** The calls to the runtime that are about one pod. */
export const criCalls = [
  'PullImage',
  'RunPodSandbox',
  'PodSandboxStatus',
  'CreateContainer',
  'StartContainer',
  'ContainerStatus',
  'ExecSync',
  'UpdateContainerResources',
  'StopContainer',
  'StopPodSandbox',
  'RemoveContainer',
] as const;

/** A call of the kubelet's that met a fault. No other is recorded. */
export interface CriCall {
  at: number;
  pod: string;
  call: (typeof criCalls)[number];
  /** With `time-out` the runtime does the work, and its answer is lost. */
  does: 'fail' | 'time-out' | 'delay';
  heldMs: number;
}

export type VolumeCall = 'stage' | 'publish' | 'unpublish' | 'unstage';

/** A line from podlife's CSI driver. A call has two, with one `id`: as it begins, and as it ends. */
export interface CsiCall {
  at: number;
  /** For `register` and `die`, which are about the driver itself, the attempt's name `driver`. */
  volume: string;
  id: string;
  call: VolumeCall | 'register' | 'die';
  step: 'began' | 'done' | 'failed' | 'timed-out';
  /** Of a publish or an unpublish. */
  podUid?: string;
  error?: string;
}
