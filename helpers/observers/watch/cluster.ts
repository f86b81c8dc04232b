/** Follows everybody's pods, with their nodes, owners and endpoints. It only gets, lists and watches. */
import type { Append } from '../../history/entries.js';
import type { ClusterFacts } from '../../history/results.js';
import { hasStatus } from '../../kube/api-error.js';
import type { Kube, Selection } from '../../kube/client.js';
import { type Kind, type Kinds, isControlPlane } from '../../kube/objects.js';
import { type WatchHandlers, follow } from '../../kube/watch.js';
import { Refusal, messageOf } from '../../support/exit.js';
import { ApiObserver, blindSpotsOfWatch } from '../api.js';
import { observeSelf } from '../clock.js';
import { Feed } from '../feed.js';
import type { PodLooks } from '../pod-looks.js';
import { endpointHandlers } from './endpoints.js';
import { eventHandlers } from '../kubelet-events.js';
import { leaseHandlers, nodeHandlers } from './nodes.js';
import { type PodListener, ownerHandlers, podHandlers } from './pods.js';

export interface Scope {
  /** With none, every namespace. */
  namespaces: string[];
  /** For the pods' labels. */
  selector?: string;
}

const owners = ['Deployment', 'StatefulSet', 'DaemonSet'] as const;
const role = 'The role podlife-watch, in manifests/rbac.yaml, has all that a watch needs.';

export class ClusterObserver {
  private readonly feed = new Feed('');
  /** Records now a time in which podlife did not run, if one has just ended. */
  readonly lookAtSelf: () => void;

  constructor(
    private readonly kube: Kube,
    private readonly scope: Scope,
    private readonly signal: AbortSignal,
  ) {
    this.lookAtSelf = observeSelf(this.feed, signal);
  }

  /** Also refuses a namespace that does not exist, in which a watch would see nothing. */
  async describe(kubernetesVersion: string, context: string, nodeDriver: string): Promise<ClusterFacts> {
    for (const namespace of this.scope.namespaces) {
      const found = await this.kube.get('Namespace', namespace).catch((error: unknown) => hasStatus(error, 403));
      if (found === undefined) throw new Refusal(`The cluster has no namespace "${namespace}".`);
    }
    const all = await this.kube.list('Node').catch(refusalOf('Node'));
    const nodes = all.map((node) => {
      const {
        kubeletVersion = '',
        containerRuntimeVersion: runtime = '',
        osImage = '',
        kernelVersion: kernel = '',
      } = node.status?.nodeInfo ?? {};
      const role = isControlPlane(node) ? ('control-plane' as const) : ('worker' as const);
      return { name: node.metadata.name, role, kubeletVersion, runtime, osImage, kernel };
    });
    const { runtime = '', osImage: nodeImage = '' } = nodes.find((node) => node.role === 'worker') ?? nodes[0] ?? {};
    return { kubernetesVersion, runtime, nodeImage, context, nodeDriver, witnessImage: '', nodes };
  }

  /** Resolves, with any notes for the user, once all that is there has been recorded and each watch works. */
  async start(append: Append, looks?: PodLooks): Promise<string[]> {
    const { kube, feed, signal } = this;
    const { namespaces, selector } = this.scope;
    let isListed = false;
    feed.subscribe('', { append, object: () => undefined });
    const { nodes, starts } = nodeHandlers(append, () => isListed);
    const listener: PodListener | undefined = looks && {
      see: (pod, gone) => looks.see(pod, gone ? 'gone' : isListed ? 'changed' : 'found', append),
      forget: (uid) => looks.forget(uid),
    };
    await this.follow('Node', {}, nodes);
    await this.follow('Event', { namespace: 'default', fieldSelector: 'reason=Starting' }, starts);
    const notes = await follow(kube, 'Lease', { namespace: 'kube-node-lease' }, leaseHandlers(append), signal).then(
      () => [],
      () => ["The nodes' leases could not be read, so their clocks are taken to agree with this machine's."],
    );
    for (const namespace of namespaces.length > 0 ? new Set(namespaces) : [undefined]) {
      for (const kind of owners) await this.follow(kind, { namespace }, ownerHandlers(append));
      const pods = podHandlers(append, selector !== undefined, listener);
      await this.follow('Pod', { namespace, labelSelector: selector }, pods);
      const fieldSelector = 'involvedObject.kind=Pod,source=kubelet';
      await this.follow('Event', { namespace, fieldSelector }, eventHandlers(append, pods.isFollowed));
      await this.follow('EndpointSlice', { namespace }, endpointHandlers(append));
    }
    // Endpoints are recorded once the events at hand have been.
    await new Promise(setImmediate);
    isListed = true;
    append({ type: 'listed', at: Date.now() });
    void new ApiObserver({ kube, runId: '', namespace: namespaces[0] ?? 'default' }, feed, signal).probe();
    return notes;
  }

  private async follow<K extends Kind>(
    kind: K,
    selection: Selection,
    handlers: WatchHandlers<Kinds[K]>,
  ): Promise<void> {
    const { namespace } = selection;
    const blindSpots = blindSpotsOfWatch(this.feed, namespace === undefined ? kind : `${kind} in ${namespace}`);
    await follow(this.kube, kind, selection, { ...handlers, ...blindSpots }, this.signal).catch(refusalOf(kind));
  }
}

function refusalOf(kind: Kind): (error: unknown) => never {
  return (error) => {
    throw new Refusal(`Cannot list ${kind} objects: ${messageOf(error)}${hasStatus(error, 403) ? `\n${role}` : ''}`);
  };
}
