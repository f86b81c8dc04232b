// Why a pod has not become ready, has not ended, or has failed.
import semver from 'semver';
import { type ContainerStatus, type Kinds, type Pod, statusesOf } from '../../kube/objects.js';
import { type Event, containerOf, quoted } from '../events.js';
import type { Link, Step } from '../explanation.js';
import { containerNamed } from '../objects.js';
import { deleting, firstFew, formatDuration, readingLog } from '../wording.js';
import { isRestartedAfter, policyOf, rulesOf } from './restart-policy.js';
import { evictionRemedy, isOfThisLife, stopCauses } from './stop-reason.js';

export function notReady(pod: Pod, warnings: Event[], now: number): Link {
  const logs = (...which: string[]): Step => readingLog('If it stays so, read its log:', pod, ...which);
  const init = pod.status?.initContainerStatuses?.find(
    ({ name, state }) => state?.running && containerNamed(pod, name)?.restartPolicy !== 'Always',
  );
  if (init) {
    const age = formatDuration(now - Date.parse(init.state?.running?.startedAt ?? ''));
    return {
      says: `Its init container ${init.name} has been running for ${age}, and the others start only when it has ended.`,
      cause: 'init-container',
      next: logs('-c', init.name),
    };
  }
  // A container that is ready, has started or has been restarted is past that probe's failure.
  const stillFails = (event: Event): boolean =>
    statusesOf(pod).some(
      ({ name, ready, started }) =>
        !ready &&
        isOfThisLife(pod, name, event) &&
        event.message?.startsWith(started === false ? 'Startup' : 'Readiness'),
    );
  const probe = warnings.find((event) => event.reason === 'Unhealthy' && stillFails(event));
  const container = probe && containerOf(probe);
  if (container)
    return {
      says: `The container ${container} is not ready. ${quoted(probe, now)}`,
      cause: 'not-ready',
      next: logs('-c', container),
    };
  const sidecar = pod.status?.initContainerStatuses?.find(({ state, started }) => state?.running && started === false);
  if (sidecar) return sidecarNotStarted(pod, sidecar, now);
  const condition = pod.status?.conditions?.find(
    ({ type, status }) => ['Initialized', 'Ready'].includes(type) && status !== 'True',
  );
  const state = pod.status?.phase === 'Running' ? 'is not ready' : 'has not finished starting';
  return {
    says: `It ${state}${condition?.message ? `: ${condition.message}` : ''}.`,
    cause: 'not-ready',
    next: logs('--all-containers'),
  };
}

/** For one with no failure of its startup probe to show. */
function sidecarNotStarted(pod: Pod, { name, state }: ContainerStatus, now: number): Link {
  const ageMs = now - Date.parse(state?.running?.startedAt ?? '');
  return {
    says: `Its sidecar ${name} has run for ${formatDuration(ageMs)} and does not count as started, so the containers after it wait.`,
    cause: 'init-container',
    next: readingLog('If it stays so, read its log:', pod, '-c', name),
  };
}

/**
 * The kubelet has dropped the sidecar's probe. With no probe its status reads as started, but the next container still
 * waits for a result.
 */
export function sidecarNeverProbed(pod: Pod, node: Kinds['Node'] | null | undefined, now: number): Link | undefined {
  const kubelet = semver.coerce(node?.status?.nodeInfo?.kubeletVersion);
  if (kubelet && semver.satisfies(kubelet, '~1.33.6 || >=1.34.2')) return undefined;
  const statuses = [...(pod.status?.initContainerStatuses ?? []), ...(pod.status?.containerStatuses ?? [])];
  const firstWaiting = statuses.findIndex(({ state }) => state?.waiting?.reason === 'PodInitializing');
  const sidecar = statuses[firstWaiting - 1];
  if (pod.spec?.restartPolicy !== 'Never' || !sidecar?.started || sidecar.restartCount === 0) return undefined;
  const { restartPolicy, startupProbe } = containerNamed(pod, sidecar.name) ?? {};
  const ageMs = now - Date.parse(sidecar.state?.running?.startedAt ?? '');
  const { initialDelaySeconds = 0, periodSeconds = 10 } = startupProbe ?? {};
  const isOverdue = ageMs > (initialDelaySeconds + 3 * periodSeconds + 10) * 1000;
  if (restartPolicy !== 'Always' || !startupProbe || !isOverdue) return undefined;
  const bug = 'https://github.com/kubernetes/kubernetes/issues/132826';
  return {
    says: `Its sidecar ${sidecar.name} has run for ${formatDuration(ageMs)} and reads as started, but the containers after it still wait.`,
    because: [
      {
        says: `It was restarted. Under restartPolicy Never a kubelet before 1.33.6 or 1.34.2 then never runs its startup probe again: ${bug}`,
      },
    ],
    cause: 'init-container',
    next: {
      advice: 'Make the pod again with restartPolicy OnFailure, or keep that sidecar from exiting as it starts:',
      ...deleting(pod),
    },
  };
}

/** An ordinary container has ended for good, and another runs on. */
export function partlyEnded(pod: Pod, now: number): Link | undefined {
  const statuses = pod.status?.containerStatuses ?? [];
  const ended = statuses.filter(
    ({ name, state }) => state?.terminated && !isRestartedAfter(pod, name, state.terminated.exitCode),
  );
  const running = statuses.filter(({ state }) => state?.running).map(({ name }) => name);
  const [first] = ended;
  if (!first || running.length === 0) return undefined;
  if ((pod.spec?.restartPolicy ?? 'Always') === 'Always') return notRestarted(pod, first, now);
  const ends = ended.map((status) => describeEnd(status, now));
  return outlivedBySidecar(pod, ends, running);
}

function describeEnd({ name, state }: ContainerStatus, now: number): string {
  const { exitCode = 0, finishedAt = '' } = state?.terminated ?? {};
  return `${name} ${exitCode === 0 ? 'completed' : `failed with exit code ${exitCode}`} ${formatDuration(now - Date.parse(finishedAt))} ago`;
}

/** In a pod that is meant to run for ever. */
function notRestarted(pod: Pod, status: ContainerStatus, now: number): Link {
  const { name } = status;
  const rules = rulesOf(pod, name).length > 0 ? ', and none of its restartPolicyRules matches' : '';
  return {
    says: `The container ${describeEnd(status, now)}, and will not be restarted: its own restartPolicy is ${policyOf(pod, name)}${rules}.`,
    cause: 'not-restarted',
    next: readingLog(
      'The pod stays unready until it is replaced. First read what the container last said:',
      pod,
      '-c',
      name,
    ),
  };
}

/** A pod that runs to completion ends only when all its ordinary containers have. */
function outlivedBySidecar(pod: Pod, ends: string[], running: string[]): Link {
  const endless = running.filter((name) => policyOf(pod, name) === 'Always');
  const outlook =
    endless.length > 0
      ? `With its own restartPolicy of Always, ${firstFew(endless)} will never end`
      : `If ${firstFew(running)} has work of its own, wait. If it is a sidecar, it will never end`;
  const { namespace, ownerReferences } = pod.metadata;
  const job = ownerReferences?.find(({ kind, apiVersion }) => kind === 'Job' && apiVersion === 'batch/v1');
  const [owner, word] = job
    ? [{ apiVersion: job.apiVersion, kind: job.kind, metadata: { name: job.name, namespace } }, 'Job']
    : [pod, 'pod'];
  return {
    says: `The container ${firstFew(ends)}, but ${firstFew(running)} keeps the ${word} running.`,
    cause: 'sidecar',
    next: {
      advice: `${outlook}: in future make it an init container with restartPolicy: Always, and once the work is done, delete this ${word}:`,
      ...deleting(owner),
    },
  };
}

/** The reasons for which a kubelet refuses to admit a pod. It admits each again when it restarts. */
const rejections = /^(NodeAffinity|NodePorts|TaintToleration|OutOf\S+|UnexpectedAdmissionError|TopologyAffinityError)$/;

/** The status of a pod whose containers exited with 0 has no reason, and only its `warnings` tell. */
export function failure(pod: Pod, warnings: Event[]): Link {
  const stop = warnings.find((event) => stopCauses.has(event.reason) || rejections.test(event.reason ?? ''));
  const { reason, message = '' } = stop ?? pod.status ?? {};
  const exits = statusesOf(pod).flatMap(({ name, state }) =>
    state?.terminated?.exitCode ? `${name} exited with ${state.terminated.exitCode}` : [],
  );
  const says = `It ended: ${[reason, message.trim().replace(/\.$/, ''), ...exits].filter(Boolean).join('; ') || 'no reason is given'}`;
  const node = pod.spec?.nodeName ?? 'its node';
  if (rejections.test(reason ?? '')) {
    const hadRun = statusesOf(pod).some(({ state }) => state?.terminated?.startedAt);
    const again = `It had been running. A kubelet admits every pod again when it restarts, and this one no longer fitted ${node}.`;
    const remedy =
      reason === 'NodeAffinity'
        ? `Give ${node} the labels that the pod asks for, or change its affinity`
        : `Mend what that reason names on ${node}`;
    const next = { advice: `${remedy}. This pod will not run again, so replace it:`, ...deleting(pod) };
    return { says, because: hadRun ? [{ says: again }] : [], cause: 'rejected', next };
  }
  const cause = stopCauses.get(reason);
  if (cause) {
    const remedy = cause === 'evicted' ? `${evictionRemedy(message, node)} ` : '';
    return {
      says,
      cause,
      next: { advice: `${remedy}The kubelet stopped it, and it will not run again. Remove it:`, ...deleting(pod) },
    };
  }
  if (pod.status?.phase === 'Succeeded') {
    const advice = `podlife has not seen why. The kubelet's log on ${node} may say. The pod will not run again, so replace it:`;
    return {
      says: `The kubelet on ${node} stopped it, and its containers exited with 0.`,
      cause: 'unknown',
      next: { advice, ...deleting(pod) },
    };
  }
  const next = readingLog('It will not run again. Read its log, then replace it:', pod, '--all-containers');
  return { says, cause: 'failed', next };
}
