// A CSI driver that fails a call, and its pod on that node.
import { type Pod, describeObject, isReady } from '../../kube/objects.js';
import { isFinished } from '../../kube/workloads.js';
import type { Link, Step } from '../explanation.js';
import type { Inquiry } from '../inquiry.js';
import { podsOn } from '../node/pod-node.js';
import { readingLog } from '../wording.js';

/** Other errors about a CSI volume, such as one about a subPath, are of the kubelet's own work. */
export function isFromDriver(error: string): boolean {
  return error.startsWith('kubernetes.io/csi: ');
}

/** `call` is what it is asked, as in "unpublish the volume". `error` is the kubelet's. */
export async function failingDriver(
  inquiry: Inquiry,
  node: string,
  driver: string,
  call: string,
  error: string,
): Promise<Link> {
  const isAbsent = /not found in the list of registered CSI drivers|connect: (connection refused|no such file)/.test(
    error,
  );
  const { because, next } = await driverOnNode(inquiry, node, driver);
  const answer = error.replace(/^kubernetes\.io\/csi: \w+\.\w+ failed: /, '');
  return {
    says: `The CSI driver ${driver} on ${node} ${isAbsent ? 'cannot be reached' : 'fails'} to ${call}: ${answer}`,
    because,
    cause: 'csi-driver',
    next,
  };
}

export async function driverOnNode(
  inquiry: Inquiry,
  node: string,
  driver: string,
): Promise<{ because: Link[]; next: Step }> {
  const pod = pluginAmong((await podsOn(inquiry, node)) ?? [], driver);
  const retry = 'The kubelet tries again at least every two minutes';
  if (!pod) {
    const advice = `See that the node plugin of ${driver} runs on ${node}, and read its log. ${retry}. The drivers registered there are in:`;
    return {
      because: [{ says: `No pod of that driver was found on ${node}.` }],
      next: { advice, kubectl: ['describe', `csinode/${node}`] },
    };
  }
  const advice = `Mend what keeps ${driver} from finishing. ${retry}, and forcing a deletion would leave the volume mounted. Read the driver's log:`;
  return {
    because: [{ says: `Its pod there is ${describeObject(pod)}, which is ${isReady(pod) ? 'ready' : 'not ready'}.` }],
    next: readingLog(advice, pod, '--all-containers', '--tail', '50'),
  };
}

/** Nothing in the API ties a driver to its pod. A node plugin mounts the kubelet's folders, and names itself somewhere. */
function pluginAmong(pods: Pod[], driver: string): Pod | undefined {
  const hostPaths = ({ spec }: Pod): string[] => spec?.volumes?.flatMap(({ hostPath }) => hostPath?.path ?? []) ?? [];
  const namesDriver = (pod: Pod): boolean => {
    const settings = pod.spec?.containers.map(({ command, args, env }) => [command, args, env]);
    return JSON.stringify([pod.metadata.labels, hostPaths(pod), settings])
      .split(/[^\w.-]+/)
      .some((word) => word.replace(/(-reg)?\.sock$/, '') === driver);
  };
  const candidates = pods.filter((pod) => !isFinished(pod) && hostPaths(pod).length > 0 && namesDriver(pod));
  return candidates.find((pod) => hostPaths(pod).some((path) => path.includes('plugins_registry'))) ?? candidates[0];
}
