// What really runs. The kubelet leaves a pod's status as it was for as long as it is stopping the pod.
import { type Pod, statusesOf } from '../../kube/objects.js';
import { lines } from '../../node/scratch.js';
import type { Inquiry } from '../inquiry.js';
import { nameOf } from '../wording.js';

export interface Process {
  pid: string;
  parent: string;
  ageMs: number;
  name: string;
  /** For comparing only: it may hold a credential. */
  command: string;
}

/** By name, for each container whose status says that it runs: its processes, oldest first. */
export type Processes = Map<string, Process[]>;

/** Nothing if the node cannot tell. */
export async function processesOf(inquiry: Inquiry, pod: Pod, node: string): Promise<Processes | undefined> {
  const running = statusesOf(pod).flatMap(({ name, state, containerID }) =>
    state?.running && containerID ? { name, id: containerID.replace(/^.*:\/\//, '') } : [],
  );
  // Kata and gVisor keep a container's processes out of the node's sight.
  if (running.length === 0 || pod.spec?.runtimeClassName) return undefined;
  const what = `the processes of ${nameOf(pod)}`;
  const output = await inquiry.runScript(node, what, 'diagnose-processes', () => [
    running.map(({ id }) => id).join('\n'),
  ]);
  const [first, ...rest] = lines(output ?? '');
  if (first !== 'visible') return undefined;
  const all = rest
    .map((line) => {
      const [id, pid = '', parent = '', age, name = '', command = ''] = line.split('\t');
      return { id, pid, parent, ageMs: Number(age) * 1000, name, command };
    })
    .sort((a, b) => b.ageMs - a.ageMs || Number(a.pid) - Number(b.pid));
  return new Map(running.map(({ name, id }) => [name, all.filter((process) => process.id === id)]));
}

/** The containers that the status calls running, split by what the node shows. */
export function whatRuns(pod: Pod, processes: Processes | undefined): { running: string[]; exited: string[] } {
  const names = statusesOf(pod).flatMap(({ name, state }) => (state?.running ? name : []));
  const exited = names.filter((name) => processes?.get(name)?.length === 0);
  return { running: names.filter((name) => !exited.includes(name)), exited };
}
