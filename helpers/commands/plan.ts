import { describeEgress, egressOf } from '../config/egress.js';
import type { Application } from '../config/manifests/application.js';
import type { Settings } from '../config/schema.js';
import { eligibilityOn } from '../run/eligibility.js';
import type { Scenario } from '../scenario/scenario.js';
import type { Selected } from '../scenario/select.js';
import type { Tested } from '../run/open-cluster.js';

export interface Planned extends Selected {
  /** Why it would be skipped, and what would enable it. */
  lack?: string;
  nodes: string[];
}

/** What a run would do on this cluster. */
export async function plan({ testbed }: Tested, selection: Selected[], inspectNodes: boolean): Promise<Planned[]> {
  const { driver, noDriver } = testbed.hosts;
  const eligibility = eligibilityOn(testbed, { inspectNodes });
  const planned = selection.map(async ({ scenario, checks }): Promise<Planned[]> => {
    const blind = checks.filter(({ needsNodeAccess }) => needsNodeAccess && !driver);
    const rest = checks.filter((check) => !blind.includes(check));
    return [
      { scenario, checks: rest, nodes: [], ...(await eligibility(scenario.traits)) },
      { scenario, checks: blind, nodes: [], lack: `Needs node access. ${noDriver}` },
    ];
  });
  return (await Promise.all(planned)).flat().filter(({ checks }) => checks.length > 0);
}

export function formatSkips(planned: Planned[]): string[] {
  const reasons = new Set(planned.flatMap(({ lack }) => lack ?? []));
  return [...reasons].flatMap((reason) => [
    `  ${reason}`,
    ...planned.filter(({ lack }) => lack === reason).flatMap(({ checks }) => checks.map(({ id }) => `    ${id}`)),
  ]);
}

const changes = {
  files: 'changes files (static pod manifests, CNI binaries and results, a CSI driver)',
  cordon: 'cordons a node, and evicts only its own pods',
  restart: 'restarts a service or cuts it off from the API',
  reboot: 'reboots',
  'control-plane': 'restarts kube-apiserver',
};

/** The lines of `--dry-run`. Without `tested`, the cluster would be a new one. */
export function formatPlan(planned: Planned[], tested?: Tested): string[] {
  const target = tested?.testbed.target;
  const where = ({ traits }: Scenario, nodes: string[]): string => {
    if (!target)
      return traits.exclusive === 'cluster' && !traits.on ? 'every node' : `one ${traits.on ?? 'worker'} node`;
    const peer = traits.needs.includes('other-node') && target.bystander ? `, with a pod on ${target.bystander}` : '';
    if (traits.exclusive !== 'cluster' || traits.on)
      return `${nodes.length > 1 ? 'one of ' : ''}${nodes.join(', ')}${peer}`;
    return `${[...new Set([...(target.allowed.includes('control-plane') ? target.controlPlanes : []), ...nodes])].join(', ')}, in turn${nodes.length > 1 ? '' : peer}`;
  };
  const runs = planned.filter(({ lack }) => !lack);
  const scenarios = runs.flatMap(({ scenario, checks, nodes }) => {
    const { pods, creates, disrupts } = scenario.traits;
    return [
      `${checks.map(({ id }) => id).join(', ')}: ${scenario.title}`,
      `    creates  ${[pods > 0 && `about ${pods} ${pods === 1 ? 'pod' : 'pods'}`, creates].filter(Boolean).join('; ')}`,
      `    on       ${where(scenario, nodes)}`,
      ...(disrupts.length > 0 ? [`    DISRUPTS ${disrupts.map((kind) => changes[kind]).join('; ')}`] : []),
    ];
  });
  const skips = formatSkips(planned);
  return [
    ...scenarios,
    ...(skips.length > 0 ? ['', 'Would be skipped:', ...skips] : []),
    '',
    `${runs.flatMap(({ checks }) => checks).length} checks would run, in a namespace podlife-ID${!tested || tested.testbed.hosts.driver ? ', with a scratch folder /var/lib/podlife/ID on each node used' : ''}. Nothing was changed.`,
  ];
}

/** The lines of `--dry-run` about the user's own manifests. */
export function describeCopy(application: Application | undefined, settings: Settings): string[] {
  if (!application) return [];
  const { outsideAddresses } = application;
  const egress = egressOf(settings);
  const ports = application.workloads.flatMap(({ kind, name, ports: dialled, unusedPorts }) => [
    ...dialled.map((port) => {
      const traffic =
        port.protocol === 'tcp'
          ? `${port.isUnknown ? 'HTTP GET if it answers that when asked, and otherwise ' : ''}connections only`
          : `${port.protocol.toUpperCase()} GET ${port.path.replace(/\?.*/s, '?…')}`;
      return `  ${kind}/${name} on ${port.name}: ${traffic}`;
    }),
    ...unusedPorts.map((port) => `  ${kind}/${name} gets none on ${port}`),
  ]);
  return [
    'Each workload scenario copies these into a namespace of its own:',
    ...application.objects.map(({ kind, metadata }) => `  ${kind}/${metadata.name}`),
    ...application.notes,
    `The copy reaches ${describeEgress(egress)}.${egress.all ? '' : ' The run proves that first, or is refused. --allow-egress opens more.'}`,
    ...(outsideAddresses.length > 0 ? ['The manifests name these outside addresses:'] : []),
    ...outsideAddresses.map((address) => `  ${address}`),
    ...(ports.length > 0 ? ['A client sends this traffic:', ...ports] : []),
    '',
  ];
}
