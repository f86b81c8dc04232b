import type { Target } from '../cluster/target.js';
import { type Disruption, type Settings, disruptions } from '../config/schema.js';
import { type Kinds, isControlPlane, isReady, markLabels } from '../kube/objects.js';
import { Refusal } from '../support/exit.js';

type Node = Kinds['Node'];

/** Without `--nodes`, a large cluster is tested on a few of its workers. */
const defaultWorkers = 3;
const mostNamed = 8;

/** The node controller lifts these some seconds after a node turns Ready. */
const unreadyTaints = ['node.kubernetes.io/not-ready', 'node.kubernetes.io/unreachable'];
const newForMs = 5 * 60_000;

export function isTaintedUnready(node: Node): boolean {
  return (node.spec?.taints ?? []).some(({ key }) => unreadyTaints.includes(key));
}

/** Whether it is tainted as unready and should soon not be. One that is old and not Ready is simply down. */
export function isArriving(node: Node): boolean {
  const isNew = Date.now() - Date.parse(node.metadata.creationTimestamp ?? '') < newForMs;
  return (isNew || isReady(node)) && isTaintedUnready(node);
}

export function isKind(context: string, nodes: Node[]): boolean {
  return context.startsWith('kind-') && nodes.every(({ spec }) => spec?.providerID?.startsWith('kind://'));
}

export function allowedDisruptions({ allowDisruption, nodes }: Settings, kind: boolean): Disruption[] {
  const bare = disruptions.filter((disruption) => kind || disruption !== 'control-plane');
  const allowed = Array.isArray(allowDisruption) ? allowDisruption : allowDisruption ? bare : [];
  if (allowed.length > 0 && !kind && nodes === undefined) {
    throw new Refusal('Outside kind, --allow-disruption needs --nodes SELECTOR to say which nodes may be disrupted.');
  }
  return allowed;
}

/** A run that took down the node of its own pod could never undo that. */
export function withoutOwnNode(selected: Node[], own: string): Node[] {
  const others = selected.filter(({ metadata }) => metadata.name !== own);
  if (selected.length > 0 && others.length === 0)
    throw new Refusal(`--nodes matches only ${own}, where podlife's own pod runs. Schedule that pod elsewhere.`);
  return others;
}

/** Which nodes scenarios use. `selected` are those that `--nodes` matches, or all. `repair` cleans up after a killed run. */
export function chooseNodes(
  all: Node[],
  selected: Node[],
  settings: Settings,
  kind: boolean,
  repair?: string,
): Pick<Target, 'workers' | 'controlPlanes' | 'bystander'> {
  const names = (nodes: Node[]): string[] => nodes.map(({ metadata }) => metadata.name);
  if (selected.length === 0) throw new Refusal(`--nodes "${settings.nodes ?? ''}" matches no node.`);
  const usable = selected.filter((node) => unusable(node, settings) === undefined);
  const ordinary = usable.filter((node) => !isControlPlane(node));
  // A control plane does a worker's job only where the cluster has no other node.
  const candidates = all.every(isControlPlane) ? usable : ordinary;
  if (candidates.length === 0) {
    const reasons = selected
      .slice(0, mostNamed)
      .map((node) => `${node.metadata.name} ${unusable(node, settings) ?? 'is a control plane'}`);
    const mayBeOurDoing = selected.some((node) => !isReady(node) || cordonedBy(node));
    const hint = repair && mayBeOurDoing ? `\nIf a killed run left a node so, this repairs it: ${repair}` : '';
    throw new Refusal(['No node can take the pods:', ...reasons].join('\n  ') + hint);
  }
  const workers = names(kind || settings.nodes !== undefined ? candidates : candidates.slice(0, defaultWorkers));
  const anyPool = { ...settings, pods: { ...settings.pods, nodeSelector: {} } };
  const spare = all.filter((node) => !workers.includes(node.metadata.name) && unusable(node, anyPool) === undefined);
  const controlPlaneWillDo = kind || workers.length === 1;
  const [bystander] = names([...spare.filter((node) => !isControlPlane(node)), ...(controlPlaneWillDo ? spare : [])]);
  return { workers, controlPlanes: names(selected.filter((node) => isControlPlane(node) && isReady(node))), bystander };
}

/** One line on the selected nodes that scenarios leave out, if there are any. */
export function describePassedOver(
  selected: Node[],
  { workers, controlPlanes }: Pick<Target, 'workers' | 'controlPlanes'>,
  settings: Settings,
): string | undefined {
  const left = selected.filter(({ metadata }) => ![...workers, ...controlPlanes].includes(metadata.name));
  const unfit = left.flatMap((node) => {
    const why = unusable(node, settings);
    return why ? `${node.metadata.name} (${why})` : [];
  });
  const spare = left.length - unfit.length;
  const parts = [
    ...unfit.slice(0, mostNamed),
    ...(unfit.length > mostNamed ? [`${unfit.length - mostNamed} more that cannot take the pods`] : []),
    ...(spare > 0 ? [`${spare} beyond the ${defaultWorkers} workers that are used without --nodes`] : []),
  ];
  return parts.length > 0 ? `Nodes passed over: ${parts.join(', ')}.` : undefined;
}

function cordonedBy({ metadata, spec }: Node): string | undefined {
  return spec?.unschedulable ? metadata.labels?.[markLabels.cordon] : undefined;
}

function unusable(node: Node, { pods: { nodeSelector, tolerations } }: Settings): string | undefined {
  const labels = node.metadata.labels ?? {};
  if (!isReady(node)) return 'is not Ready';
  const run = cordonedBy(node);
  if (run) return `is cordoned by podlife's run ${run}`;
  if (node.spec?.unschedulable) return 'is cordoned';
  if ((labels['kubernetes.io/os'] ?? 'linux') !== 'linux') return 'does not run Linux';
  if (Object.entries(nodeSelector).some(([key, value]) => labels[key] !== value))
    return 'does not match pods.nodeSelector';
  const taint = node.spec?.taints?.find(
    ({ key, value, effect }) =>
      effect !== 'PreferNoSchedule' &&
      !/^node-role\.kubernetes\.io\/(control-plane|master)$/.test(key) &&
      !tolerations.some(
        (toleration) =>
          (toleration.key || key) === key &&
          (toleration.effect ?? effect) === effect &&
          (toleration.operator === 'Exists' || (toleration.value ?? '') === (value ?? '')),
      ),
  );
  if (taint && unreadyTaints.includes(taint.key)) return `still has the taint ${taint.key}; try again once it has gone`;
  return taint && `has the taint ${taint.key}; add it to pods.tolerations`;
}
