/** What a hunt can do on a cluster, and is allowed to. */
import type { Testbed } from '../fixtures/testbed.js';
import type { Disruption } from '../history/operations.js';
import { type Requirements, eligibilityOn } from '../run/eligibility.js';
import type { Need } from '../scenario/scenario.js';
import type { Ability } from '../search/actions.js';
import { type Plan, abilitiesOf } from '../search/plan.js';

type Cost = [needs: Need[], ...disrupts: Disruption[]];

const restartsKubelet: Need[] = ['systemd', 'kubelet-stop'];
const criFault: Cost = [['cri-proxy', ...restartsKubelet], 'files', 'restart'];
const nodePressure: Cost = [['own-cluster', 'kubelet-config', ...restartsKubelet], 'files', 'restart'];

const costs: Record<Ability, Cost> = {
  delete: [[]],
  shorten: [[]],
  force: [[]],
  evict: [[]],
  'delete-namespace': [[]],
  deadline: [[]],
  sidecars: [['sidecars']],
  'sleep-action': [['sleep-action']],
  'probe-period': [['probe-period']],
  // The API shows no log while the hook runs.
  poststart: [['node-access']],
  local: [['node-access']],
  'restart-rules': [['restart-rules']],
  resize: [['resize']],
  'set-image': [[]],
  'add-ephemeral': [['ephemeral-containers']],
  owners: [['owners']],
  'roll-out': [['owners']],
  'roll-back': [['owners']],
  'exhaust-memory': [[]],
  'fill-volume': [['storage-limits']],
  'host-port': [['node-access']],
  'open-flow': [['tool:conntrack']],
  'stop-sandbox': [['runtime-socket', 'tool:curl']],
  'kill-sandbox': [['runtime-socket', 'tool:curl']],
  static: [['static-pods'], 'files'],
  'edit-manifest': [['static-pods'], 'files'],
  'remove-manifest': [['static-pods'], 'files'],
  'fail-cni': [['cni'], 'files'],
  'delay-cni': [['cni'], 'files'],
  csi: [['csi'], 'files'],
  'fail-csi': [['csi'], 'files'],
  'delay-csi': [['csi'], 'files'],
  'restart-kubelet': [restartsKubelet, 'restart'],
  'pause-kubelet': [restartsKubelet, 'restart'],
  'restart-runtime': [['systemd'], 'restart'],
  'cut-api': [['kubelet-stop', 'tool:iptables'], 'restart'],
  'fail-cri': criFault,
  'delay-cri': criFault,
  'time-out-cri': criFault,
  'delay-pull': criFault,
  'pause-shim': [['runtime-socket', 'tool:curl'], 'restart'],
  unlabel: [[], 'cordon'],
  taint: [[], 'cordon'],
  reconfigure: [['kubelet-config', ...restartsKubelet], 'files', 'restart'],
  'evict-soft': nodePressure,
  'evict-hard': nodePressure,
  'shut-down': [['graceful-shutdown'], 'reboot'],
  'cancel-shutdown': [['own-cluster', 'graceful-shutdown', 'tool:busctl'], 'reboot'],
  reboot: [[], 'reboot'],
  'cut-power': [['abrupt-stop'], 'reboot'],
};

export interface Abilities {
  /** By node. */
  on: Map<string, Ability[]>;
  /** For each ability that no node has: why not, and what would enable it. */
  lacks: Map<Ability, string>;
}

export async function findAbilities(testbed: Testbed): Promise<Abilities> {
  const eligibility = eligibilityOn(testbed);
  const abilities: Abilities = { on: new Map(testbed.target.workers.map((node) => [node, []])), lacks: new Map() };
  for (const ability of Object.keys(costs) as Ability[]) {
    const eligible = await eligibility(requirementsOf([ability]));
    if ('nodes' in eligible) for (const node of eligible.nodes) abilities.on.get(node)?.push(ability);
    else abilities.lacks.set(ability, eligible.lack);
  }
  return abilities;
}

export function requirementsOf(abilities: Ability[]): Requirements {
  const disrupts = [...new Set(abilities.flatMap((ability) => costs[ability].slice(1) as Disruption[]))];
  const exclusive = disrupts.some((kind) => kind !== 'files') ? 'node' : undefined;
  return { needs: abilities.flatMap((ability) => costs[ability][0]), disrupts, exclusive };
}

/** A line for each cause. */
export function describeLacks(lacks: Abilities['lacks'], plan?: Plan): string[] {
  const wanted = [...lacks].filter(([ability]) => !plan || abilitiesOf(plan).includes(ability));
  const causes = [...new Set(wanted.map(([, cause]) => cause))];
  return causes.map(
    (cause) => `${wanted.flatMap(([ability, its]) => (its === cause ? ability : [])).join(', ')}: ${cause}`,
  );
}
