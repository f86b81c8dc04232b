// What a live pod's status and events say is wrong with it.
import { type ContainerStatus, type Kinds, type Pod, statusesOf } from '../../kube/objects.js';
import { quoted } from '../events.js';
import type { Link } from '../explanation.js';
import { conditionOf } from '../objects.js';
import { describing, firstFew, readingLog } from '../wording.js';
import { isRestartedAfter, restartsAll, ruleFor, rulesOf } from './restart-policy.js';

type Warnings = Kinds['Event'][];

const pullReasons = ['ErrImagePull', 'ImagePullBackOff', 'ErrImageNeverPull', 'InvalidImageName', 'ImageInspectError'];
const briefMs = 60_000;
/** The reason that the kubelet gives each container that it removes for a RestartAllContainers rule, with exit code 137. */
const removedForRestart = 'RestartingAllContainers';

export function containerLinks(pod: Pod, warnings: Warnings, now: number): Link[] {
  return statusesOf(pod)
    .flatMap((status) => cannotStart(pod, status, warnings) ?? crashLoop(pod, status, now) ?? [])
    .slice(0, 3);
}

function cannotStart(
  pod: Pod,
  { name, image, state, lastState }: ContainerStatus,
  warnings: Warnings,
): Link | undefined {
  const { reason = '', message = reason } = state?.waiting ?? {};
  if (pullReasons.includes(reason)) {
    const detail =
      warnings.find((event) => event.message?.startsWith(`Failed to pull image "${image}"`))?.message ?? message;
    const advice = `Check the name ${image}, the pod's imagePullSecrets, and that ${pod.spec?.nodeName ?? 'the node'} reaches the registry.`;
    return {
      says: `The image of the container ${name} cannot be pulled: ${detail}`,
      cause: 'image',
      culprit: image,
      next: { advice },
    };
  }
  // One whose command the runtime could not start has no log to read.
  const lastRun = state?.running ? undefined : (state?.terminated ?? lastState?.terminated);
  const neverRan = ['StartError', 'ContainerCannotRun'].includes(lastRun?.reason ?? '');
  if (!neverRan && !reason.endsWith('Error')) return undefined;
  const error = reason.endsWith('Error') ? message : (lastRun?.message ?? message);
  const next = describing(`Correct the container ${name} in the pod's spec:`, pod);
  return (
    missingObject(pod, error) ?? { says: `The container ${name} cannot start: ${error}`, cause: 'container', next }
  );
}

/** Between its crashes a container runs, and may even read Ready. */
function crashLoop(pod: Pod, { name, state, lastState, restartCount }: ContainerStatus, now: number): Link | undefined {
  const last = state?.terminated ?? lastState?.terminated;
  const [started, finished] = [Date.parse(last?.startedAt ?? ''), Date.parse(last?.finishedAt ?? '')];
  if (last?.reason === removedForRestart) return undefined;
  const justCrashed = state?.terminated
    ? restartCount > 0 && isRestartedAfter(pod, name, state.terminated.exitCode)
    : restartCount > 1 && finished - started < briefMs && now - finished < briefMs;
  if (state?.waiting?.reason !== 'CrashLoopBackOff' && !(justCrashed && last?.exitCode !== 0)) return undefined;
  const exit = last ? `, last exit code ${last.exitCode}${last.reason ? ` (${last.reason})` : ''}` : '';
  return {
    says: `The container ${name} is in a crash loop: restart count ${restartCount}${exit}.`,
    cause: 'crash-loop',
    next:
      last?.reason === 'OOMKilled'
        ? { advice: 'It runs out of memory. Raise its resources.limits.memory, or have it use less.' }
        : readingLog('Read what it last said:', pod, '-c', name, ...(state?.running ? ['--previous'] : [])),
  };
}

/** While a rule restarts all its containers, and just after it has done so yet again. */
export function restartingAll(pod: Pod, now: number): Link | undefined {
  const statuses = statusesOf(pod);
  const source = statuses.find(
    ({ name, state }) => state?.terminated && restartsAll(ruleFor(pod, name, state.terminated.exitCode)),
  );
  const isUnderWay =
    conditionOf(pod, 'AllContainersRestarting') !== undefined ||
    statuses.some(({ state }) => state?.waiting?.reason === removedForRestart);
  const isRepeated = statuses.some(
    ({ state, lastState, restartCount }) =>
      restartCount > 1 &&
      lastState?.terminated?.reason === removedForRestart &&
      now - Date.parse(state?.running?.startedAt ?? '') < briefMs,
  );
  if (!source && !isUnderWay && !isRepeated) return undefined;
  // The exit goes from the status once its container has been removed.
  const withRule = statuses.map(({ name }) => name).filter((name) => rulesOf(pod, name).some(restartsAll));
  const exit = source
    ? `${source.name} exited with ${source.state?.terminated?.exitCode ?? ''}`
    : `${withRule.length > 1 ? 'one of ' : ''}${firstFew(withRule)} exited`;
  const what =
    source || isUnderWay ? 'are being restarted, with no grace period' : 'have just been restarted yet again';
  const only = source?.name ?? (withRule.length === 1 ? withRule[0] : undefined);
  const advice = 'The init containers run again first. If it goes on, find what causes that exit:';
  return {
    says: `All its containers ${what}: ${exit}, which matches a RestartAllContainers rule.`,
    cause: 'restart-all',
    next: readingLog(advice, pod, ...(only ? ['-c', only] : ['--all-containers'])),
  };
}

/** Taken from the kubelet's own words, so that no Secret has to be read. */
function missingObject({ metadata }: Pod, message: string): Link | undefined {
  const [, word, name] = /\b(configmap|secret)s? "([^"]+)" not found/.exec(message) ?? [];
  return name
    ? needsMissing(`${word === 'secret' ? 'Secret' : 'ConfigMap'} ${metadata.namespace ?? ''}/${name}`)
    : undefined;
}

export function needsMissing(object: string): Link {
  return {
    says: `It needs ${object}, which does not exist.`,
    cause: 'missing-object',
    culprit: object,
    next: { advice: `Create ${object}, or correct its name in the pod's spec.` },
  };
}

/** The newest reason why the kubelet has not got as far as the first container. Older ones have been overcome. */
export function setUpLinks(pod: Pod, warnings: Warnings, now: number): Link[] {
  const waits = ({ state }: ContainerStatus): boolean =>
    ['ContainerCreating', 'PodInitializing'].includes(state?.waiting?.reason ?? '');
  // A sandbox is made only once the volumes are set up.
  if (conditionOf(pod, 'PodReadyToStartContainers') || !statusesOf(pod).every(waits)) return [];
  const node = pod.spec?.nodeName ?? '';
  const relevant = warnings.filter(({ reason = '' }) =>
    /^(Failed(Mount|MapVolume|AttachVolume|CreatePodSandBox)|NetworkNotReady)$/.test(reason),
  );
  // The kubelet's periodic "timed out" says less than the error before it.
  const latest = relevant.find(({ message }) => !message?.startsWith('Unable to attach or mount')) ?? relevant[0];
  if (!latest) return [];
  const message = quoted(latest, now);
  if (/SandBox|Network/.test(latest.reason ?? '')) {
    const advice = `See that the network plugin and the runtime on ${node} work, and read their logs.`;
    return [
      { says: `Its sandbox cannot be made on ${node}: ${message}`, cause: 'sandbox', culprit: node, next: { advice } },
    ];
  }
  const advice = `See that the volume exists and is free, and that its driver runs on ${node}.`;
  return [
    missingObject(pod, message) ?? {
      says: `A volume cannot be set up on ${node}: ${message}`,
      cause: 'volume-setup',
      next: { advice },
    },
  ];
}

export function unscheduled(pod: Pod): Link {
  const gates = pod.spec?.schedulingGates?.map(({ name }) => name) ?? [];
  const refusal = pod.status?.conditions?.find(({ type }) => type === 'PodScheduled')?.message;
  const link = (says: string, advice: string): Link => ({
    says,
    cause: 'unschedulable',
    culprit: says,
    next: { advice },
  });
  if (gates.length > 0)
    return link(`Scheduling gates hold it: ${gates.join(', ')}.`, 'See that the controller that added the gates runs.');
  if (refusal)
    return link(
      `No node fits it: ${refusal}`,
      "Loosen the pod's requests, selectors or tolerations, or add a node that fits.",
    );
  return link('No scheduler has looked at it yet.', `See that ${pod.spec?.schedulerName ?? 'the scheduler'} runs.`);
}
