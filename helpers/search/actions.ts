/** All that a hunt can do to a pod or a node, by the names that plans and coverage use. */

export const apiActions = ['delete', 'shorten', 'force', 'evict', 'delete-namespace', 'deadline'] as const;
const changeActions = ['resize', 'set-image', 'add-ephemeral'] as const;
export const ownerActions = ['roll-out', 'roll-back'] as const;
const sandboxActions = ['stop-sandbox', 'kill-sandbox', 'pause-shim'] as const;
export const manifestActions = ['edit-manifest', 'remove-manifest'] as const;
/** Each changes the Node object for a while, beside whatever else is done to the node. */
export const markActions = ['unlabel', 'taint'] as const;
/** Each has the kubelet stop every pod that it may, podlife's CSI driver and CRI proxy among them. */
export const podStoppingActions = ['evict-soft', 'evict-hard', 'shut-down', 'cancel-shutdown'] as const;
export const nodeActions = [
  ...(['restart-kubelet', 'pause-kubelet', 'restart-runtime', 'cut-api', 'reboot', 'cut-power'] as const),
  'reconfigure',
  ...markActions,
  ...podStoppingActions,
] as const;
export const podActions = [...apiActions, ...changeActions, ...ownerActions, ...sandboxActions, 'open-flow'] as const;
export const actions = [...podActions, ...manifestActions, ...nodeActions] as const;

export const pluginFaults = ['fail-cni', 'delay-cni', 'fail-csi', 'delay-csi'] as const;
export const runtimeFaults = ['fail-cri', 'delay-cri', 'time-out-cri', 'delay-pull'] as const;
/** A container outgrows its own limit. */
export const exhaustions = ['exhaust-memory', 'fill-volume'] as const;
export const faultKinds = [...pluginFaults, ...runtimeFaults, ...exhaustions] as const;
export const cniCalls = ['add', 'del'] as const;
export const csiCalls = ['stage', 'publish', 'unpublish', 'unstage'] as const;

export type Action = (typeof actions)[number];
export type NodeAction = (typeof nodeActions)[number];
export type FaultKind = (typeof faultKinds)[number];

/** What a cluster must be able, and allowed, to do. */
export type Ability =
  | Action
  | FaultKind
  | 'static'
  | 'sidecars'
  | 'sleep-action'
  | 'probe-period'
  | 'poststart'
  | 'restart-rules'
  | 'csi'
  | 'local'
  | 'owners'
  | 'host-port';

export function isOneOf<T extends string>(list: readonly T[], word: string): word is T {
  return list.includes(word as T);
}
