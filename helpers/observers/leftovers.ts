import type { Snapshots } from '../history/states.js';
import { madeByPodlife, nodeMarks } from '../kube/made.js';
import { describeObject } from '../kube/objects.js';
import type { Host } from '../node/hosts.js';
import { lines } from '../node/scratch.js';
import { csiDriversOf } from './csi-volume.js';
import { readFiles } from './node-state.js';
import type { Observers } from './observers.js';

/** What any of the run's scenarios made and is still there. */
export async function readLeftovers(observers: Observers): Promise<Snapshots['leftovers']> {
  const { kube, runId, namespace } = observers.target;
  const { opened } = observers.hosts;
  const objects = (await madeByPodlife(kube, runId)).filter(
    ({ kind, metadata }) =>
      kind === 'PersistentVolume' || new RegExp(`^${namespace}-(\\d+[-.]|csi-)`).test(metadata.name),
  );
  const marks = await nodeMarks(kube, runId);
  const onNodes = await Promise.all(opened.map((host) => leftOn(host, observers)));
  const marked = marks.map(({ mark, node }) => `a ${mark} on ${node}`);
  return { things: [...objects.map(describeObject), ...marked, ...onNodes.flat()], nodes: opened.length };
}

async function leftOn(host: Host, { target, api, nodeLogs }: Observers): Promise<string[]> {
  const { access, scratch } = host;
  const mounts = lines(await access.run(['findmnt', '--list', '--noheadings', '--output', 'TARGET']));
  const files = (await readFiles(host)).filter(({ uid }) => api.podUids.has(uid));
  const running = await nodeLogs.running(access.name, `${target.namespace}-`);
  const drivers = csiDriversOf(await target.kube.get('Node', access.name));
  const left = [
    ...drivers.filter((name) => name.startsWith(`${target.namespace}-`)).map((name) => `the registration of ${name}`),
    ...(await scratch.changes()),
    ...mounts.filter((path) => path.startsWith(scratch.path)).map((path) => `mount ${path}`),
    ...files.map(({ kind, path }) => `${kind} ${path}`),
    ...[...new Set(running)].map((witness) => `the process of ${witness}`),
  ];
  return left.map((thing) => `on ${access.name}: ${thing}`);
}
