/** What lets a pod past its confinement, or at its node's kernel, which on podlife's own cluster is this machine's. */
import type { Container, KubeObject, PodSpec } from '../../kube/objects.js';
import { containersOf, podSpecsOf } from './shapes.js';

/** Those of the baseline Pod Security level and the runtimes' defaults, and two that act only on the pod's own processes. */
const harmlessCapabilities = [
  ...['AUDIT_WRITE', 'CHOWN', 'DAC_OVERRIDE', 'FOWNER', 'FSETID', 'KILL', 'MKNOD', 'NET_BIND_SERVICE', 'NET_RAW'],
  ...['SETFCAP', 'SETGID', 'SETPCAP', 'SETUID', 'SYS_CHROOT', 'IPC_LOCK', 'SYS_PTRACE'],
];
const isHarmless = (capability: string): boolean =>
  harmlessCapabilities.includes(capability.toUpperCase().replace(/^CAP_/, ''));

export function addedPowersOf({ securityContext }: Container): string[] {
  const { privileged, capabilities, procMount } = securityContext ?? {};
  return [
    ...(privileged ? ['a privileged container'] : []),
    ...(capabilities?.add ?? []).filter((each) => !isHarmless(each)).map((each) => `the capability ${each}`),
    ...(procMount === 'Unmasked' ? ['an unmasked /proc'] : []),
  ];
}

/** Takes them from the object's pods, and gives what it took. */
export function removeNodePowers(object: KubeObject): string[] {
  return [...new Set(podSpecsOf(object).flatMap(removeFrom))];
}

function removeFrom(spec: PodSpec): string[] {
  const containers = containersOf(spec);
  const removed = [...(spec.hostNetwork ? ['hostNetwork'] : []), ...containers.flatMap(addedPowersOf)];
  for (const container of containers) {
    const { securityContext = {}, ports = [], volumeMounts = [] } = container;
    // So that two of its pods still cannot share a node.
    for (const port of spec.hostNetwork ? ports : []) port.hostPort = port.containerPort;
    // The API allows that only to a privileged container.
    for (const mount of volumeMounts)
      if (mount.mountPropagation === 'Bidirectional') mount.mountPropagation = 'HostToContainer';
    delete securityContext.privileged;
    delete securityContext.procMount;
    if (securityContext.capabilities?.add)
      securityContext.capabilities.add = securityContext.capabilities.add.filter(isHarmless);
    removed.push(...removeProbeHosts(container), ...removeNodeAddress(container));
  }
  delete spec.hostNetwork;
  return removed;
}

/** The kubelet would dial that host from the node. Without it, it dials the pod. */
function removeProbeHosts({ readinessProbe, livenessProbe, startupProbe, lifecycle }: Container): string[] {
  const handlers = [readinessProbe, livenessProbe, startupProbe, lifecycle?.preStop, lifecycle?.postStart];
  const actions = handlers
    .flatMap((handler) => handler?.httpGet ?? handler?.tcpSocket ?? [])
    .filter(({ host }) => host);
  for (const action of actions) delete action.host;
  return actions.map(() => 'the host of a probe or a hook');
}

/** Kubernetes lets a plugin pass traffic from a pod to its own node whatever a policy says, and agents listen there. */
function removeNodeAddress({ env = [] }: Container): string[] {
  const variables = env.filter(({ valueFrom }) => valueFrom?.fieldRef?.fieldPath.startsWith('status.hostIP'));
  for (const variable of variables) Object.assign(variable, { valueFrom: undefined, value: '127.0.0.1' });
  return variables.map(({ name }) => `its node's address in ${name}`);
}
