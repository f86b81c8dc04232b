/** Reduces API objects to what a history keeps of them. */
import { quantityToScalar } from '@kubernetes/client-node/dist/util.js';
import type { NodeSeen } from '../history/entries.js';
import type {
  ContainerState,
  ContainerSummary,
  Hook,
  KillingProbe,
  ObjectStates,
  SpecSummary,
  WatchedKind,
} from '../history/states.js';
import { type Container, type ContainerStatus, type Kinds, type PodSpec, isMirror, isReady } from '../kube/objects.js';
import { describePod, witnessPorts, workloadLabel } from '../kube/workloads.js';

type Handler = NonNullable<Container['lifecycle']>['preStop'];

/** `offsetMs` moves a time from the clock of the pod's node to podlife's. */
const summaries: { [K in WatchedKind]: (object: Kinds[K], offsetMs: number) => ObjectStates[K] } = {
  Pod: (pod, offsetMs) => ({
    phase: pod.status?.phase ?? 'Pending',
    ready: isReady(pod),
    reason: pod.status?.reason,
    disruption: pod.status?.conditions?.find(({ type, status }) => type === 'DisruptionTarget' && status === 'True')
      ?.reason,
    rejected: pod.status?.message?.startsWith('Pod was rejected') || undefined,
    node: pod.spec?.nodeName,
    address: pod.status?.podIP,
    startedAt: timeOn(offsetMs, pod.status?.startTime),
    graceSeconds: pod.metadata.deletionGracePeriodSeconds,
    finalizers: pod.metadata.finalizers?.length ? pod.metadata.finalizers : undefined,
    mirror: isMirror(pod) || undefined,
    owner: pod.metadata.annotations?.[workloadLabel] ?? pod.metadata.labels?.[workloadLabel],
    containers: [
      ...(pod.status?.initContainerStatuses ?? []).map((status) => ({
        ...containerState(status, offsetMs),
        init: true,
      })),
      ...(pod.status?.containerStatuses ?? []).map((status) => containerState(status, offsetMs)),
    ],
    summary: describePod(pod),
  }),
  Namespace: ({ status }) => ({
    conditions: (status?.conditions ?? []).map(({ status: is, message = '' }) => ({ holds: is === 'True', message })),
  }),
  PersistentVolumeClaim: ({ spec, status }) => ({ phase: status?.phase, volume: spec?.volumeName }),
  PersistentVolume: ({ status }) => ({ phase: status?.phase }),
  PodDisruptionBudget: ({ status }) => ({
    healthy: status?.currentHealthy,
    desired: status?.desiredHealthy,
    expected: status?.expectedPods,
  }),
  EndpointSlice: (slice) => ({
    // The API sends null for a slice with no endpoints.
    endpoints: ((slice.endpoints as typeof slice.endpoints | null) ?? []).map(({ targetRef, conditions }) => ({
      pod: targetRef?.name ?? '',
      ready: conditions?.ready ?? false,
      terminating: conditions?.terminating ?? false,
    })),
  }),
  ConfigMap: () => ({}),
  Deployment: () => ({}),
  StatefulSet: () => ({}),
};

export function isWatched(kind: string): kind is WatchedKind {
  return kind in summaries;
}

export function summariseState<K extends WatchedKind>(kind: K, object: Kinds[K], offsetMs: number): ObjectStates[K] {
  return summaries[kind](object, offsetMs);
}

export function summariseNode({ metadata, status }: Kinds['Node'], known?: { runtime: string }): Omit<NodeSeen, 'at'> {
  const { conditions = [], nodeInfo } = status ?? {};
  const { bootID: bootId = '', kubeletVersion: kubelet = '', containerRuntimeVersion: runtime = '' } = nodeInfo ?? {};
  return {
    node: metadata.name,
    ready: conditions.find(({ type }) => type === 'Ready')?.status ?? 'Unknown',
    bootId,
    kubelet,
    // A kubelet that cannot reach its runtime reports that runtime's version as unknown.
    runtime: runtime.endsWith('://Unknown') ? (known?.runtime ?? runtime) : runtime,
  };
}

/** With the defaults that the API would fill in, so that a spec as asked compares with one as stored. */
export function summariseSpec(spec: PodSpec | undefined): SpecSummary {
  const summarise = (
    role: ContainerSummary['role'],
    { name, lifecycle, readinessProbe, livenessProbe, startupProbe, restartPolicy, restartPolicyRules }: Container,
  ): ContainerSummary => ({
    name,
    role,
    preStop: hookOf(lifecycle?.preStop),
    postStart: hookOf(lifecycle?.postStart),
    readinessProbe: readinessProbe && true,
    livenessProbe: killingProbeOf(livenessProbe),
    startupProbe: killingProbeOf(startupProbe),
    overridesRestart: (role !== 'sidecar' && restartPolicy !== undefined) || undefined,
    restartsOnCodes: restartPolicy === 'Never' ? codesThatRestart(restartPolicyRules) : undefined,
  });
  const claims = spec?.volumes?.flatMap(({ persistentVolumeClaim }) => persistentVolumeClaim?.claimName ?? []);
  const configMaps = spec?.volumes?.flatMap(({ configMap }) => configMap?.name ?? []);
  return {
    graceSeconds: spec?.terminationGracePeriodSeconds ?? 30,
    restartPolicy: spec?.restartPolicy ?? 'Always',
    containers: [
      ...(spec?.initContainers ?? []).map((each) =>
        summarise(each.restartPolicy === 'Always' ? 'sidecar' : 'init', each),
      ),
      ...(spec?.containers ?? []).map((each) => summarise('app', each)),
    ],
    deadlineSeconds: spec?.activeDeadlineSeconds,
    hasRuntimeClass: spec?.runtimeClassName !== undefined || undefined,
    claims: claims?.length ? claims : undefined,
    configMaps: configMaps?.length ? configMaps : undefined,
  };
}

function codesThatRestart(rules: Container['restartPolicyRules']): number[] | undefined {
  const areLists = rules?.every(({ action, exitCodes }) => action === 'Restart' && exitCodes?.operator === 'In');
  return areLists ? rules?.flatMap(({ exitCodes }) => exitCodes?.values ?? []) : undefined;
}

function killingProbeOf(probe: Container['livenessProbe']): KillingProbe | undefined {
  const neverPasses = probe?.tcpSocket?.port === witnessPorts.closed || undefined;
  return probe && { graceSeconds: probe.terminationGracePeriodSeconds, neverPasses };
}

function hookOf(handler: Handler): Hook | undefined {
  if (!handler) return undefined;
  const { exec, httpGet, sleep } = handler;
  const onlySleeps = /^(?:\S*sh -c )?(?:\S*\/)?sleep (\d+)s?$/.exec(exec?.command?.join(' ') ?? '')?.[1];
  const stated = exec?.command?.includes('podlife-hook')
    ? exec.command.at(-1)
    : (onlySleeps ?? /\?prestop=(.+)/.exec(httpGet?.path ?? '')?.[1]);
  return {
    action: Object.keys(handler).join(),
    seconds: sleep?.seconds ?? (stated ? Number(stated) : undefined),
  };
}

function timeOn(offsetMs: number, text?: string): number | undefined {
  return text ? Math.round(Date.parse(text) + offsetMs) : undefined;
}

function containerState(
  { name, containerID, restartCount, state, lastState, resources }: ContainerStatus,
  offsetMs: number,
): ContainerState {
  const timeOf = (text?: string): number | undefined => timeOn(offsetMs, text);
  const { running, terminated, waiting } = state ?? {};
  const last = lastState?.terminated;
  const previousEnd = timeOf(last?.finishedAt);
  return {
    name,
    id: containerID,
    is: terminated ? 'terminated' : running ? 'running' : 'waiting',
    reason: (terminated ?? waiting)?.reason,
    restarts: restartCount,
    startedAt: timeOf((running ?? terminated)?.startedAt),
    finishedAt: timeOf(terminated?.finishedAt),
    exitCode: terminated?.exitCode,
    memoryLimit: Number(quantityToScalar(resources?.limits?.memory ?? '0')) || undefined,
    previous:
      previousEnd === undefined
        ? undefined
        : {
            id: last?.containerID,
            startedAt: timeOf(last?.startedAt),
            finishedAt: previousEnd,
            exitCode: last?.exitCode,
            reason: last?.reason,
          },
  };
}
