/** What a pod's restart policy makes of its containers' ends. */
import type { PodHistory } from '../../model/pod.js';
import type { Run } from './pod-rule.js';

export function restarts({ spec: { restartPolicy } }: PodHistory, { role, exitCode }: Run): boolean {
  return role === 'sidecar' || { Always: true, OnFailure: exitCode !== 0 }[restartPolicy] === true;
}

/** Whether every app container had ended for good by then. The kubelet then stops the sidecars, unasked. */
export function appsAreDone(pod: PodHistory, runs: Run[], by: number): boolean {
  return pod.spec.containers.every((container) => {
    const last = runs.findLast(({ spec }) => spec === container);
    return container.role !== 'app' || (last?.death !== undefined && last.death <= by && !restarts(pod, last));
  });
}
