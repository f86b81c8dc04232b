/** Records every node's readiness, cordon and versions, and how far its clock is from podlife's. */
import type { Append, NodeSeen } from '../../history/entries.js';
import type { Kinds } from '../../kube/objects.js';
import type { WatchHandlers } from '../../kube/watch.js';
import { summariseNode } from '../summaries.js';

/** A kubelet renews its lease every 10 s, so these cover a minute, and a clock that is set is followed that soon. */
const samplesKept = 6;
/** A status's times are whole seconds, so less than this changes no ruling. */
const noticedMs = 250;

export function nodeHandlers(
  append: Append,
  isListed: () => boolean,
): { nodes: WatchHandlers<Kinds['Node']>; starts: WatchHandlers<Kinds['Event']> } {
  const appended = new Map<string, Omit<NodeSeen, 'at'>>();
  const record = (state: Omit<NodeSeen, 'at'>): void => {
    const known = appended.get(state.node);
    const isNew = (!known && isListed()) || undefined;
    if (JSON.stringify(state) !== JSON.stringify(known)) append({ type: 'node', at: Date.now(), ...state, isNew });
    if (state.gone) appended.delete(state.node);
    else appended.set(state.node, state);
  };
  const see = (node: Kinds['Node'], gone?: true): void => {
    const known = appended.get(node.metadata.name);
    const cordoned = node.spec?.unschedulable === true || undefined;
    record({ ...summariseNode(node, known), kubeletStarts: known?.kubeletStarts, cordoned, gone });
  };
  // A kubelet that is restarted leaves its Node as it was. Only its event tells of that.
  const seeStart = ({ involvedObject: { kind, name = '' }, source }: Kinds['Event']): void => {
    const known = appended.get(name);
    if (known && kind === 'Node' && source?.component === 'kubelet' && isListed())
      record({ ...known, kubeletStarts: (known.kubeletStarts ?? 0) + 1 });
  };
  return {
    nodes: { changed: (node) => see(node), deleted: (node) => see(node, true) },
    starts: { changed: seeStart, deleted: () => undefined },
  };
}

/** A renewal is stamped by the node's clock and never arrives before it is sent, so the least delay is the offset. */
export function leaseHandlers(append: Append): WatchHandlers<Kinds['Lease']> {
  const clocks = new Map<string, { samples: number[]; offsetMs: number }>();
  return {
    changed: ({ metadata: { name: node }, spec }, afterGap) => {
      const delayMs = Date.now() - Date.parse(spec?.renewTime ?? '');
      if (Number.isNaN(delayMs)) return;
      const known = clocks.get(node);
      // A lease in a list may be of any age, so it can show only that its node's clock is ahead.
      const sample = known && !afterGap ? delayMs : Math.min(delayMs, known?.offsetMs ?? 0);
      const samples = known ? [...known.samples, sample].slice(-samplesKept) : [];
      const least = Math.min(sample, ...samples);
      const offsetMs = Math.abs(least - (known?.offsetMs ?? 0)) > noticedMs ? least : (known?.offsetMs ?? 0);
      if (offsetMs !== (known?.offsetMs ?? 0)) append({ type: 'clock', node, offsetMs });
      clocks.set(node, { samples, offsetMs });
    },
    deleted: ({ metadata }) => clocks.delete(metadata.name),
  };
}
