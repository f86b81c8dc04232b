import { hasStatus } from '../kube/api-error.js';
import type { Kube } from '../kube/client.js';
import { manifest } from '../kube/manifest.js';
import { type Kinds, type Pod, ref, runLabel } from '../kube/objects.js';
import { type NotYet, notYet, waitFor } from '../kube/wait.js';
import { isFinished } from '../kube/workloads.js';

export interface PodSettings {
  runId: string;
  /** A busybox. */
  image: string;
  /** NAMESPACE/NAME of the Secrets to copy. */
  pullSecrets: string[];
}

const limitMs = 120_000;
const willNotStart = /ErrImage|ImagePullBackOff|InvalidImageName|Container\w*Error|CrashLoopBackOff/;

/** The pod driver's namespace, and its pod on each node. Nothing is made until it is asked for. */
export class DriverPods {
  private readonly namespace: string;
  private readonly labels: Record<string, string>;
  private readonly closing = new AbortController();
  private prepared?: Promise<void>;
  private namespaceMayExist = false;

  constructor(
    private readonly kube: Kube,
    private readonly settings: PodSettings,
  ) {
    this.namespace = `podlife-${settings.runId}-nodes`;
    this.labels = { [runLabel]: settings.runId };
  }

  /** The node's running pod. One that has been evicted, or ended by a shutdown, is made again. */
  async runningOn(node: string): Promise<Pod> {
    const { signal } = this.closing;
    signal.throwIfAborted();
    await (this.prepared ??= this.prepare().catch((error: unknown) => {
      this.prepared = undefined;
      throw error;
    }));
    return waitFor({ what: `the driver's pod to run on ${node}`, limitMs, everyMs: 300, signal }, () =>
      this.look(node),
    );
  }

  async remove(): Promise<void> {
    this.closing.abort(new Error('The pod driver is closed.'));
    await this.prepared?.catch(() => undefined);
    if (!this.namespaceMayExist) return;
    const namespace = ref('Namespace', this.namespace);
    await this.kube.delete(namespace);
    await waitFor({ what: `the namespace ${this.namespace} to go`, limitMs, everyMs: 300 }, async () =>
      (await this.kube.read(namespace)) ? notYet('it is still terminating') : undefined,
    );
  }

  private async prepare(): Promise<void> {
    const secrets = await Promise.all(this.settings.pullSecrets.map((source, index) => this.copyOf(source, index)));
    const namespace = manifest<Kinds['Namespace']>('driver/namespace.yaml', { name: this.namespace });
    namespace.metadata.labels = { ...namespace.metadata.labels, ...this.labels };
    this.namespaceMayExist = true;
    for (const object of [namespace, ...secrets]) {
      await this.kube.create(object).catch((error: unknown) => {
        if (object === namespace && hasStatus(error, 403)) this.namespaceMayExist = false;
        if (!hasStatus(error, 409)) throw error;
      });
    }
  }

  private async copyOf(source: string, index: number): Promise<Kinds['Secret']> {
    const [namespace, name = ''] = source.split('/');
    const secret = await this.kube.get('Secret', name, namespace);
    if (!secret) throw new Error(`The pull secret ${source} does not exist.`);
    const metadata = { name: secretName(index), namespace: this.namespace, labels: this.labels };
    return { apiVersion: 'v1', kind: 'Secret', metadata, type: secret.type, data: secret.data };
  }

  private async look(node: string): Promise<Pod | NotYet> {
    const cannotStart = (why: string): Error => new Error(`The driver's pod cannot start on ${node}: ${why}`);
    const pod = await this.kube.get('Pod', node, this.namespace);
    const { phase = 'Pending', reason, message = '', containerStatuses } = pod?.status ?? {};
    const { running, waiting } = containerStatuses?.[0]?.state ?? {};
    if (pod && isFinished(pod)) {
      await this.kube.delete(pod, { gracePeriodSeconds: 0 });
      if (!containerStatuses?.[0]?.containerID) throw cannotStart(`${reason ?? phase}: ${message}`);
      return notYet('it had ended');
    }
    if (pod && running && !pod.metadata.deletionTimestamp) return pod;
    if (waiting?.reason && willNotStart.test(waiting.reason))
      throw cannotStart(`${waiting.reason}: ${waiting.message ?? ''}`);

    const nodeObject = await this.kube.get('Node', node);
    if (!nodeObject) throw cannotStart('the cluster has no such node.');
    if (!kubeletAnswers(nodeObject)) throw cannotStart('its kubelet is not reporting.');
    return pod ? notYet(waiting?.reason ?? phase) : this.create(node, cannotStart);
  }

  private async create(node: string, cannotStart: (why: string) => Error): Promise<NotYet> {
    const { namespace, labels, settings } = this;
    const pullSecrets = settings.pullSecrets.map((_source, index) => ({ name: secretName(index) }));
    try {
      await this.kube.create(
        manifest<Pod>('driver/pod.yaml', { node, namespace, labels, image: settings.image, pullSecrets }),
      );
    } catch (error) {
      if (!hasStatus(error, 400, 403, 409, 422)) throw error;
      // A new namespace has no service account for a moment.
      if (error.status === 409 || /serviceaccount "default" not found/.test(error.message))
        return notYet(error.message);
      throw cannotStart(error.message);
    }
    return notYet('it has just been created');
  }
}

function secretName(index: number): string {
  return `pull-${index}`;
}

/** A node that is not ready for want of a network still runs this pod. */
function kubeletAnswers(node: Kinds['Node']): boolean {
  return node.status?.conditions?.some(({ type, status }) => type === 'Ready' && status !== 'Unknown') ?? false;
}
