import type { PodOnNode } from '../../history/states.js';
import { looksAt } from '../../model/evidence.js';
import type { PodHistory } from '../../model/pod.js';
import { type PodRuling, eachPod, generalRule, inWay } from '../general-rule.js';
import { clearedInTime, cgroupCaveats } from '../remains.js';
import { brokenAt, someOf } from '../ruling.js';
import { podLifecycle } from '../sources.js';

/** The kubelet keeps a container's last run beside the one that runs, and removes others within a minute. */
const mostRunsKept = 4;

export default generalRule({
  name: 'node-released',
  guarantee:
    'Once a pod has gone, its node keeps no process, sandbox, cgroup, mount or address of it. What a live pod holds there does not grow with its restarts.',
  basis: 'I',
  source: podLifecycle('pod-termination-flow'),
  consequence: 'The node runs out of memory, inodes or addresses, with no pod to show for it.',
  needs: ['node looks'],
  isAlwaysExercised: true,
  heading: 'Nodes kept what pods no longer needed',
  judge: eachPod((pod) => [...letGo(pod), ...doesNotGrow(pod)], { wasSeen: true }),
  caveats: (histories) => cgroupCaveats(histories, 'Cgroups that were left behind'),
});

function letGo(pod: PodHistory): PodRuling[] {
  const { gone, hasSpec, history, lane, node = '' } = pod;
  if (!gone || !hasSpec) return [];
  const question = {
    what: `${node} to let go of ${lane}`,
    measure: 'gone to released',
    from: gone,
    // A pod that is deleted by force goes before its period begins.
    limitMs: pod.longestPeriodMs + history.budgetMs('removal'),
  };
  const last = looksAt(pod).findLast(({ shows }) => remainsIn(pod, shows).length > 0);
  const way = (last && remainsIn(pod, last.shows)[0]?.kind) ?? 'held';
  return clearedInTime(pod, 'pod-on-node', question, (shows) => {
    const remains = remainsIn(pod, shows).map(({ kind, name }) => `the ${kind} ${name}`);
    return remains.length > 0 ? someOf(remains).join(', ') : undefined;
  }).map((ruling) => inWay(way, ruling));
}

/** Where a scenario follows files or CNI calls, `volumes-released` and `teardown-effective` judge those. */
function remainsIn({ history }: PodHistory, { running, holds }: PodOnNode): PodOnNode['holds'] {
  const judgedElsewhere = [
    ...(history.snapshots('files').length > 0 ? ['directory', 'mount'] : []),
    ...(history.done('record-cni').length > 0 ? ['lease'] : []),
  ];
  return [
    ...running.map(({ name }) => ({ kind: 'container', name })),
    ...holds.filter(({ kind }) => !judgedElsewhere.includes(kind)),
  ];
}

function doesNotGrow(pod: PodHistory): PodRuling[] {
  const { seen, lane, node = '' } = pod;
  const restartsOf = (name: string, index: number): number =>
    seen.at(index)?.state.containers.find((container) => container.name === name)?.restarts ?? 0;
  const look = looksAt(pod).findLast(({ shows }) => shows.kept.length > 0);
  return (look?.shows.kept ?? [])
    .filter(({ name }) => restartsOf(name, -1) > restartsOf(name, 0))
    .filter(({ terminationLogs, containers }) => terminationLogs > Math.max(mostRunsKept, containers + 2))
    .map(({ name, terminationLogs, containers }) => {
      const message = `Each restart of ${name} in ${lane} leaves a file on ${node}: it has ${terminationLogs} termination logs, and the runtime keeps ${containers} of its runs.`;
      return inWay('grows', brokenAt({ lane, from: look?.at }, message));
    });
}
