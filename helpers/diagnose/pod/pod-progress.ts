// Why a pod has not become ready, has not ended, or has failed.
import { type Pod, statusesOf } from '../../kube/objects.js';
import { type Event, containerOf, quoted } from '../events.js';
import type { Link, Step } from '../explanation.js';
import { deleting, readingLog, some, span } from '../wording.js';
import type { Status } from './pod-status.js';
import { containerNamed, isRestartedAfter, policyOf, rulesOf } from './restart-policy.js';
import { evictionRemedy, isOfThisLife, stopCauses } from './stop-reason.js';

export function notReady(pod: Pod, warnings: Event[], now: number): Link {
  const logs = (...which: string[]): Step => readingLog('If it stays so, read its log:', pod, ...which);
  const init = pod.status?.initContainerStatuses?.find(
    ({ name, state }) => state?.running && containerNamed(pod, name)?.restartPolicy !== 'Always',
  );
  if (init) {
    const age = span(now - Date.parse(init.state?.running?.startedAt ?? ''));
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

function describeEnd({ name, state }: Status, now: number): string {
  const { exitCode = 0, finishedAt = '' } = state?.terminated ?? {};
  return `${name} ${exitCode === 0 ? 'completed' : `failed with exit code ${exitCode}`} ${span(now - Date.parse(finishedAt))} ago`;
}

/** In a pod that is meant to run for ever. */
function notRestarted(pod: Pod, status: Status, now: number): Link {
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
      ? `With its own restartPolicy of Always, ${some(endless)} will never end`
      : `If ${some(running)} has work of its own, wait. If it is a sidecar, it will never end`;
  const { namespace, ownerReferences } = pod.metadata;
  const job = ownerReferences?.find(({ kind, apiVersion }) => kind === 'Job' && apiVersion === 'batch/v1');
  const [owner, word] = job
    ? [{ apiVersion: job.apiVersion, kind: job.kind, metadata: { name: job.name, namespace } }, 'Job']
    : [pod, 'pod'];
  return {
    says: `The container ${some(ends)}, but ${some(running)} keeps the ${word} running.`,
    cause: 'sidecar',
    next: {
      advice: `${outlook}: in future make it an init container with restartPolicy: Always, and once the work is done, delete this ${word}:`,
      ...deleting(owner),
    },
  };
}

export function failure(pod: Pod): Link {
  const { reason, message = '' } = pod.status ?? {};
  const exits = statusesOf(pod).flatMap(({ name, state }) =>
    state?.terminated?.exitCode ? `${name} exited with ${state.terminated.exitCode}` : [],
  );
  const says = `It ended: ${[reason, message.trim().replace(/\.$/, ''), ...exits].filter(Boolean).join('; ') || 'no reason is given'}`;
  const cause = stopCauses.get(reason);
  if (cause) {
    const remedy = cause === 'evicted' ? `${evictionRemedy(message, pod.spec?.nodeName ?? 'its node')} ` : '';
    return {
      says,
      cause,
      next: { advice: `${remedy}The kubelet stopped it, and it will not run again. Remove it:`, ...deleting(pod) },
    };
  }
  const next = readingLog('It will not run again. Read its log, then replace it:', pod, '--all-containers');
  return { says, cause: 'failed', next };
}
