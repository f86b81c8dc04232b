/** Which ports of a workload get traffic, and of what kind: from its Services and probes, unless the settings say. */
import type { ServicePort, WorkloadOutline } from '../../history/application.js';
import type { Container, Kinds } from '../../kube/objects.js';
import { selects } from '../../support/selector.js';
import type { Settings } from '../schema.js';
import type { PodTemplate } from './shapes.js';

type Service = Kinds['Service'];
type Port = NonNullable<NonNullable<Service['spec']>['ports']>[number];
type Overrides = Settings['ports'];

const usualHttpPorts = [80, 8080];

export function portsOf(
  { metadata, spec }: PodTemplate,
  services: Service[],
  overrides: Overrides,
): Pick<WorkloadOutline, 'ports' | 'unusedPorts'> {
  const selecting = services.filter(
    ({ spec: { selector: matchLabels = {} } = {} }) =>
      Object.keys(matchLabels).length > 0 && selects({ matchLabels }, metadata?.labels),
  );
  const containers = [...(spec?.containers ?? []), ...(spec?.initContainers ?? [])];
  const all = selecting.flatMap((service) =>
    (service.spec?.ports ?? []).flatMap((port) => {
      // A Service passes over the pods that lack the port that it names.
      const target = numberOf(port.targetPort ?? port.port, containers);
      return target === undefined ? [] : { service, port, target, isHeadless: service.spec?.clusterIP === 'None' };
    }),
  );
  const ports: ServicePort[] = [];
  const unusedPorts: string[] = [];
  for (const { service, port, target, isHeadless } of all) {
    // Clients use the Service that has an address. The headless one beside it is for the pods to find each other.
    if (isHeadless && all.some((other) => other.target === target && !other.isHeadless)) continue;
    const name = `${service.metadata.name}:${port.port}`;
    const override = overrides.findLast(
      (each) => each.service === service.metadata.name && (each.port ?? port.port) === port.port,
    );
    const found = describe(port, target, containers);
    const { path, protocol = path !== undefined && found.protocol === 'tcp' ? 'http' : found.protocol } =
      override ?? {};
    if (protocol === 'none') unusedPorts.push(`${name}, which the settings leave out.`);
    else if ((port.protocol ?? 'TCP') !== 'TCP') unusedPorts.push(`${name}, which is ${port.protocol ?? ''}.`);
    else {
      const own = path === undefined ? {} : { path, isReadinessPath: found.isReadinessPath && path === found.path };
      const dialled = { name, service: service.metadata.name, port: isHeadless ? target : port.port, target };
      const isUnknown = (found.isUnknown && !override?.protocol && path === undefined) || undefined;
      ports.push({
        ...dialled,
        ...found,
        ...own,
        protocol,
        isUnknown,
        isDeclared: found.isDeclared || override !== undefined,
      });
    }
  }
  return { ports, unusedPorts };
}

function describe(port: Port, target: number, containers: Container[]): Omit<ServicePort, 'name' | 'service' | 'port'> {
  const probes = (['readinessProbe', 'livenessProbe', 'startupProbe'] as const)
    .flatMap((kind) => containers.flatMap(({ [kind]: probe }) => (probe ? { kind, ...probe } : [])))
    .filter(({ httpGet, tcpSocket, grpc }) => numberOf((httpGet ?? tcpSocket ?? grpc)?.port, containers) === target);
  const { kind, httpGet } = probes.find((probe) => probe.httpGet) ?? {};
  const declared = containers.flatMap(({ ports = [] }) => ports).find(({ containerPort }) => containerPort === target);
  const names = [httpGet && (httpGet.scheme ?? 'http'), port.appProtocol, port.name, declared?.name];
  const named = names.map((name) => /^(https?)(-|$)/.exec(name?.toLowerCase() ?? '')?.[1]).find(Boolean);
  const isUsual = (number: number): boolean =>
    !port.appProtocol && !/grpc|http2|h2c/.test(names.join()) && usualHttpPorts.includes(number);
  return {
    protocol: (named as 'http' | 'https' | undefined) ?? (isUsual(port.port) || isUsual(target) ? 'http' : 'tcp'),
    // gRPC is often served on 8080 too.
    isUnknown: !named && !isUsual(port.port),
    path: (httpGet?.path ?? '').replace(/^\/?/, '/'),
    isReadinessPath: kind === 'readinessProbe',
    isDeclared: declared !== undefined || probes.length > 0,
  };
}

export function numberOf(port: number | string | undefined, containers: Container[]): number | undefined {
  if (typeof port !== 'string') return port;
  return containers.flatMap(({ ports = [] }) => ports).find(({ name }) => name === port)?.containerPort;
}

/** A sentence for each entry of `ports` that names no port of these Services. */
export function describeUnknownPorts(overrides: Overrides, services: Service[]): string[] {
  const known = services.flatMap(({ metadata, spec }) =>
    (spec?.ports ?? []).map(({ port }) => `${metadata.name}:${port}`),
  );
  return overrides.flatMap(({ service, port }) => {
    const named = port === undefined ? service : `${service}:${port}`;
    if (known.some((name) => name === named || name.startsWith(`${named}:`))) return [];
    return `ports names ${named}, which no Service of the manifests has. They have: ${known.join(', ') || 'none'}.`;
  });
}
