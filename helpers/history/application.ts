/** What a history holds of a user's own manifests. Their objects keep their names, in a namespace of the attempt's. */

/** The init container by which each pod of a copy proves that it is confined. */
export const gateName = 'podlife-gate';

/** A port of a Service that selects the workload. */
export interface ServicePort {
  /** `SERVICE:PORT` */
  name: string;
  service: string;
  /** What a client dials. Behind a headless Service that is the pod's own port. */
  port: number;
  /** The pod's own port. Absent in older records. */
  target?: number;
  protocol: 'http' | 'https' | 'tcp';
  /** Nothing in the manifests or the settings says for sure what it speaks, so the client asks it. */
  isUnknown?: boolean;
  path: string;
  /** A server that is shutting down answers 503 there on purpose. */
  isReadinessPath: boolean;
  /** A container or a probe names it, so something should listen there. */
  isDeclared: boolean;
}

/** What identifies the user's running original of a workload, under any release name. */
export interface Likeness {
  kind: string;
  name: string;
  /** Its pods' label `app.kubernetes.io/name`. */
  product?: string;
  /** The last part of each container's image, with no tag. */
  images?: string[];
}

/** A line of the user's manifests. */
export interface SourceLine {
  file: string;
  line: number;
  /** The template that Helm says it rendered that object from. */
  template?: string;
}

export type ContainerField = 'command' | 'lifecycle' | 'readinessProbe' | 'resources' | 'volumeMounts';
/** What a change to a workload may concern. `budget` is the first disruption budget that covers it. */
export type WorkloadField =
  | 'object'
  | 'finalizers'
  | 'strategy'
  | 'backoffLimit'
  | 'terminationGracePeriodSeconds'
  | 'affinity'
  | 'volumes'
  | 'budget';

export interface WorkloadOutline extends Likeness {
  /** `KIND-NAME`, in lower case. */
  id: string;
  /** The kind that the copy has in its place. */
  madeAs?: string;
  /** A custom resource whose pods an operator makes as it sees fit. Its ports and budgets are known once they run. */
  isOperated?: boolean;
  /** A Job, or a pod that is not always restarted. */
  runsToCompletion?: boolean;
  hasDataClient?: boolean;
  /** It must spread over zones, and those are podlife's, which have one node each. */
  isBoundToZones?: boolean;
  /** Keyed by a `WorkloadField`, or a `ContainerField` and a container's name. An absent field has its parent's line. */
  sources?: Record<string, SourceLine | undefined>;
  /** For a DaemonSet or an operator's resource, the number of pods that it got. */
  replicas: number;
  ports: ServicePort[];
  /** The ports that get no traffic, each with the reason. */
  unusedPorts: string[];
  /** The names of those volumes. */
  emptyDirs?: string[];
  /** The disruption budgets that cover it. */
  budgets: string[];
  /** Why a change to its template does not replace all its pods. */
  neverRolls?: string;
  /** Why it has no pod for a while during any update. */
  updatesWithDowntime?: string;
}

/** A claim that got a `local` volume of podlife's, which ties its pods to one node. */
export interface StandIn {
  claim: string;
  /** It asks for a volume that several nodes can mount at once. */
  isForManyNodes: boolean;
}

export interface Installed {
  /** When every workload was ready, or had been given up on. */
  at: number;
  namespace: string;
  workloads: WorkloadOutline[];
  /** How the copy's claims differ from what the manifests ask for. */
  storage?: string;
  /** Absent in older records. */
  standIns?: StandIn[];
  /** The claims that an operator made, on a class of podlife's cluster that keeps no data. */
  unkeptClaims?: string[];
  /** An install hook that failed or did not finish. */
  failedHook?: { message: string };
  /** What kept the copy inside. Absent where nothing did. */
  confinedBy?: 'network-policy' | 'node-rules';
}

/** `new` is a request on a connection of its own, and `connect` is only the connection. */
export type Dialling = 'new' | 'kept-alive' | 'connect';

/** The outcome of every request to one port that began in one second. */
export interface Requests {
  port: string;
  how: Dialling;
  from: number;
  to: number;
  served: number;
  /** Sent again, since an idle connection closed just as they went out. */
  resent: number;
  dropped: { why: string; count: number; from: number; to: number }[];
}

/** What a port of unknown protocol answered when the client asked it. */
export type Asked = Pick<ServicePort, 'protocol' | 'path'> & { port: string };

/** `h2` is HTTP/2 over TLS, and `h2c` is HTTP/2 without. gRPC is one of those. */
export type WebProtocol = 'http' | 'https' | 'h2' | 'h2c';

/** A request that was sent slowly, straight to a pod. */
export interface SlowRequest {
  /** Which part was held back. A server that answers without reading a body can be held only by its headers. */
  slow: 'headers' | 'json' | 'multipart' | 'grpc';
  path: string;
  from: number;
  to: number;
  /** Of a whole answer. */
  status?: number;
  /** Why there was none. */
  lost?: string;
}

/** The slow requests to one port in one protocol, while its pod was deleted. */
export interface HeldPort {
  port: number;
  protocol: WebProtocol;
  /** The `Server` header of its answers. */
  server?: string;
  /** Sent beforehand, to show that the server puts up with them. */
  control: SlowRequest[];
  requests: SlowRequest[];
  /** When it first refused a new connection. */
  refusedAt?: number;
  /** Of the one HTTP/2 connection. */
  goawayAt?: number;
  closedAt?: number;
}

export interface HeldRequests {
  ports: HeldPort[];
  /** The ports that answered in no `WebProtocol`. */
  silent: number[];
  /** By port, the container that names it or is the only one. */
  containers: Record<string, string | undefined>;
  /** When podlife had seen the kubelet's event that it is stopping the pod. */
  stopSeenAt?: number;
}

/** The first and the last of a run of ids. */
export type IdRange = [number, number];

/** One answer of a data client's `list` command. */
export interface Listing {
  /** The writes that had been acknowledged before it began. */
  acknowledged: IdRange[];
  /** Absent if it failed. */
  listed?: IdRange[];
  /** The last words of the latest command that failed. */
  error?: string;
}
