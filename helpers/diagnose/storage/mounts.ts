// A pod's mounts as its node has them, and what keeps one busy.
import { type Pod, describeObject } from '../../kube/objects.js';
import { lines } from '../../node/scratch.js';
import { unescapeMountPath } from '../../support/text.js';
import type { Link, Step } from '../explanation.js';
import type { Inquiry } from '../inquiry.js';
import { podsOn } from '../node/pod-node.js';
import { uidOnNode } from '../objects.js';
import { deleting, nameOf } from '../wording.js';

export interface Mount {
  path: string;
  type: string;
  /** `ok`, the error that its backend gave, or nothing if it gave no answer. */
  answer: string;
  /** The CSI driver that `vol_data.json` names. */
  driver?: string;
  /** A process on the node that has it open. */
  holder?: { pid: string; title: string; isApart: boolean; podUid?: string };
}

/** What a backend that is gone answers. Other errors, such as a FUSE mount's refusal of root, come from a live one. */
const deadAnswers = /not connected|stale file handle|input\/output error|host is down|connection abort/i;

const nodeDaemons = /\((kubelet|k3s.*|containerd|crio)\)$/;

export async function mountsOf(inquiry: Inquiry, pod: Pod, node: string): Promise<Mount[] | undefined> {
  const what = `the mounts of ${nameOf(pod)}`;
  const output = await inquiry.runScript(node, what, 'diagnose-mounts', ({ kubeletRoot }) => [
    kubeletRoot,
    uidOnNode(pod),
  ]);
  return output === undefined ? undefined : parseMounts(output);
}

/** Reads the output of `diagnose-mounts.sh`. */
function parseMounts(output: string): Mount[] {
  return lines(output)
    .sort()
    .map((line) => {
      const [escaped = '', type = '', title, answer = '', driver, apart, podUid] = line.split('\t');
      const path = unescapeMountPath(escaped);
      const holder = title ? { pid: String(parseInt(title)), title, isApart: Boolean(apart), podUid } : undefined;
      return { path, type, answer, driver: driver || undefined, holder };
    });
}

/** The PersistentVolume's name, or the pod's own name for the volume. */
export function volumeOf({ path }: Mount): string {
  return /\/(?:volumes\/[^/]+|volume-subpaths)\/([^/]+)/.exec(path)?.[1] ?? path;
}

/** It was mounted inside a volume by something else, so the kubelet will never unmount it. */
export function isNested({ path }: Mount): boolean {
  return /\/pods\/[^/]+\/volumes\/(kubernetes\.io~csi\/[^/]+\/mount|(?!kubernetes\.io~csi\/)[^/]+\/[^/]+)\/./s.test(
    path,
  );
}

export function isBroken({ answer }: Mount): boolean {
  return answer === '' || deadAnswers.test(answer);
}

export async function brokenMount(inquiry: Inquiry, mount: Mount, node: string): Promise<Link> {
  const { path, type, answer } = mount;
  const state = answer === '' ? 'hangs: its backend gave no answer in 1 s' : `is dead: ${answer}`;
  return {
    says: `Its ${type} mount on ${node} ${state}. It is at ${path}`,
    because: (await holderOf(inquiry, mount, node))?.because,
    cause: answer === '' ? 'hung-mount' : 'dead-mount',
    next: {
      advice: "Bring the volume's backend back. If that cannot be done, detach the mount, which loses unwritten data.",
      onNode: { node, command: ['umount', '--lazy', path] },
    },
  };
}

export async function lingeringMount(inquiry: Inquiry, mount: Mount, node: string): Promise<Link> {
  const { path, type } = mount;
  const says = `Its ${type} mount on ${node} is still there, though the containers have stopped. It is at ${path}`;
  const held = await holderOf(inquiry, mount, node);
  if (held) return { says, cause: 'still-mounted', ...held };
  const next = isNested(mount)
    ? {
        advice: 'The kubelet did not make that mount, and will not remove it. Unmount it.',
        onNode: { node, command: ['umount', path] },
      }
    : { advice: `Ask again in a moment. If it stays, look for UnmountVolume in the kubelet's log on ${node}.` };
  return { says, cause: 'still-mounted', next };
}

async function holderOf(
  inquiry: Inquiry,
  { holder }: Mount,
  node: string,
): Promise<{ because: Link[]; next: Step } | undefined> {
  if (!holder) return undefined;
  const { pid, title, isApart, podUid } = holder;
  const pod = podUid ? (await podsOn(inquiry, node))?.find((each) => uidOnNode(each) === podUid) : undefined;
  const where = isApart ? ', from another mount namespace' : '';
  const because = [{ says: `Process ${title}${pod ? ` of ${describeObject(pod)}` : ''} keeps it busy${where}.` }];
  if (pid === '1' || nodeDaemons.test(title))
    return {
      because,
      next: {
        advice: `The node needs that process, so do not end it. Ask again, and if it still holds the mount, read its log on ${node}.`,
      },
    };
  const advice = (what: string): string =>
    `Have it let go of the mount, or ${what}. The kubelet unmounts it at its next try`;
  // Deleting a static pod's mirror stops nothing.
  if (pod && uidOnNode(pod) === pod.metadata.uid)
    return { because, next: { advice: `${advice('delete its pod')}:`, ...deleting(pod) } };
  return { because, next: { advice: `${advice(`end process ${title}`)}.`, onNode: { node, command: ['kill', pid] } } };
}
