/** What a history holds of a user's own manifests. Their objects keep their names, in a namespace of the attempt's. */

export const workloadKinds = ['Deployment', 'StatefulSet', 'DaemonSet'] as const;

/** The init container by which each pod of a copy proves that it is confined. */
export const gateName = 'podlife-gate';

/** A port of a Service that selects the workload. */
export interface ServicePort {
  /** `SERVICE:PORT` */
  name: string;
  service: string;
  /** What a client dials. Behind a headless Service that is the pod's own port. */
  port: number;
  protocol: 'http' | 'https' | 'tcp';
  path: string;
  /** A server that is shutting down answers 503 there on purpose. */
  isReadinessPath: boolean;
  /** A container or a probe names it, so something should listen there. */
  isDeclared: boolean;
}

/** Tells a running original, under any release name. */
export interface Likeness {
  kind: string;
  name: string;
  /** Its pods' label `app.kubernetes.io/name`. */
  product?: string;
  /** The last part of each container's image, with no tag. */
  images?: string[];
}

export interface WorkloadOutline extends Likeness {
  /** `KIND-NAME`, in lower case. */
  id: string;
  kind: (typeof workloadKinds)[number];
  /** Of a DaemonSet, as many as its controller asked for. */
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
