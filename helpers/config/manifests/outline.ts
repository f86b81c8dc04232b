/** What a history keeps of a workload's manifest. */
import type { ServicePort, WorkloadOutline } from '../../history/application.js';
import type { Container, Kinds, KubeObject } from '../../kube/objects.js';
import { selects } from '../../support/selector.js';
import type { Settings } from '../schema.js';
import { type Controller, type PodTemplate, ofKind } from './shapes.js';

export function idOf({ kind, metadata }: KubeObject): string {
  return `${kind}-${metadata.name}`.toLowerCase().replace(/[^a-z0-9.-]/g, '-');
}

export function outlineOf(
  controller: Controller,
  objects: KubeObject[],
  overrides: Settings['ports'],
): WorkloadOutline {
  const { replicas = 1, strategy, paused, template } = (controller as Kinds['Deployment']).spec ?? {};
  const { updateStrategy } = (controller as Kinds['StatefulSet']).spec ?? {};
  const budgets = ofKind(objects, 'PodDisruptionBudget').filter(
    (budget) => budget.spec?.selector && selects(budget.spec.selector, template?.metadata?.labels),
  );
  const firstThatHolds = (reasons: Record<string, unknown>): string | undefined =>
    Object.keys(reasons).find((reason) => reasons[reason]);
  return {
    id: idOf(controller),
    kind: controller.kind as WorkloadOutline['kind'],
    name: controller.metadata.name,
    replicas,
    ...portsOf(template ?? {}, ofKind(objects, 'Service'), overrides),
    ...likenessOf(template ?? {}),
    emptyDirs: template?.spec?.volumes?.flatMap(({ name, emptyDir }) => (emptyDir ? name : [])),
    budgets: budgets.map(({ metadata }) => metadata.name),
    neverRolls: firstThatHolds({
      'its update strategy is OnDelete': updateStrategy?.type === 'OnDelete',
      'its update strategy has a partition': updateStrategy?.rollingUpdate?.partition,
      'it is paused': paused,
    }),
    updatesWithDowntime: firstThatHolds({
      'its strategy is Recreate': strategy?.type === 'Recreate',
      'a StatefulSet stops its only pod before it starts the next': controller.kind === 'StatefulSet' && replicas === 1,
    }),
  };
}

/** What stays the same from one release name, version or registry to another. */
export function likenessOf({ metadata, spec }: PodTemplate): Pick<WorkloadOutline, 'product' | 'images'> {
  return {
    product: metadata?.labels?.['app.kubernetes.io/name'],
    images: spec?.containers.map(({ image = '' }) => image.replace(/@.*/, '').replace(/^.*\/|:[^/]*$/g, '')),
  };
}

type Service = Kinds['Service'];
type Port = NonNullable<NonNullable<Service['spec']>['ports']>[number];
type Overrides = Settings['ports'];

const usualHttpPorts = [80, 8080];

/** Which ports of a workload get traffic, and of what kind: from its Services and probes, unless the settings say. */
function portsOf(
  { metadata, spec }: PodTemplate,
  services: Service[],
  overrides: Overrides,
): Pick<WorkloadOutline, 'ports' | 'unusedPorts'> {
  const selecting = services.filter((service) => {
    const wanted = Object.entries(service.spec?.selector ?? {});
    return wanted.length > 0 && wanted.every(([key, value]) => metadata?.labels?.[key] === value);
  });
  const containers = [...(spec?.containers ?? []), ...(spec?.initContainers ?? [])];
  const all = selecting.flatMap((service) =>
    (service.spec?.ports ?? []).flatMap((port) => {
      // A Service passes over the pods that lack the port that it names.
      const target = numberOf(port.targetPort ?? port.port, containers);
      return target === undefined ? [] : { service, port, target, isHeadless: service.spec?.clusterIP === 'None' };
    }),
  );
  const [ports, unusedPorts]: [ServicePort[], string[]] = [[], []];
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
      const dialled = { name, service: service.metadata.name, port: isHeadless ? target : port.port };
      ports.push({ ...dialled, ...found, ...own, protocol, isDeclared: found.isDeclared || override !== undefined });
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
  const isUsual = !port.appProtocol && !/grpc|http2|h2c/.test(names.join()) && usualHttpPorts.includes(port.port);
  return {
    protocol: (named as 'http' | 'https' | undefined) ?? (isUsual ? 'http' : 'tcp'),
    path: (httpGet?.path ?? '').replace(/^\/?/, '/'),
    isReadinessPath: kind === 'readinessProbe',
    isDeclared: declared !== undefined || probes.length > 0,
  };
}

function numberOf(port: number | string | undefined, containers: Container[]): number | undefined {
  if (typeof port !== 'string') return port;
  return containers.flatMap(({ ports = [] }) => ports).find(({ name }) => name === port)?.containerPort;
}
