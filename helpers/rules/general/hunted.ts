/** The general rules that a hunt judges each round by. */
import type { History } from '../../history/history.js';
import { messageOf } from '../../support/exit.js';
import { isNamed } from '../../support/premise.js';
import { notExercised } from '../ruling.js';
import { steadyStatus, truePhase } from './outcomes.js';
import type { GeneralRule, Judged } from './overall.js';
import { noEarlyKill, oneLife, uniqueAddresses } from './processes.js';
import { progress } from './progress.js';
import { namespacesGo, networkReleased, volumesReleased } from './release.js';
import { initOrder, restartPolicy } from './starts.js';
import { phaseOrder, trueStatus } from './status.js';
import { noLateKill, sidecarOrder, termFirst } from './stops.js';
import { deletedPodsGo } from './teardown.js';

export interface HuntedRule {
  id: string;
  guarantee: string;
  source: string;
  rule: GeneralRule;
}

/** A rule's answer about one pod. A breach's signature is the rule and the way in which it was broken. */
export type Observation = Judged & { rule: string; signature: string };

const docs = (page: string): string => `https://kubernetes.io/docs/${page}`;
const lifecycle = (section: string): string => docs(`concepts/workloads/pods/pod-lifecycle/#${section}`);

export const huntedRules: HuntedRule[] = [
  {
    id: 'init-order',
    guarantee:
      'A container starts only once each init container before it has succeeded in its sandbox, and each sidecar before it has started.',
    source: docs('concepts/workloads/pods/init-containers/#detailed-behavior'),
    rule: initOrder,
  },
  {
    id: 'restart-policy',
    guarantee: 'No container runs again against its restart policy, or starts once its pod has ended.',
    source: lifecycle('restart-policy'),
    rule: restartPolicy,
  },
  {
    id: 'one-life',
    guarantee: 'No container runs twice at once.',
    source: 'https://github.com/kubernetes/kubernetes/issues/104743',
    rule: oneLife,
  },
  {
    id: 'term-first',
    guarantee: 'A container that is to stop soon gets its preStop hook, and then TERM. None is killed without TERM.',
    source: lifecycle('pod-termination-flow'),
    rule: termFirst,
  },
  {
    id: 'sidecar-order',
    guarantee: 'A sidecar gets TERM once the app containers and the later sidecars have exited, and not before.',
    source: lifecycle('termination-with-sidecars'),
    rule: sidecarOrder,
  },
  {
    id: 'no-early-kill',
    guarantee: 'No process that is asked to stop is killed before its grace period ends.',
    source: lifecycle('pod-termination-flow'),
    rule: noEarlyKill,
  },
  {
    id: 'no-late-kill',
    guarantee:
      "A process is killed when its grace period ends: the pod's, a probe's, or the shorter one of a later delete.",
    source: lifecycle('pod-termination-flow'),
    rule: noLateKill,
  },
  {
    id: 'true-status',
    guarantee:
      'The API gives a container the exit code that its process had, and never shows it as ended while it runs.',
    source: lifecycle('container-states'),
    rule: trueStatus,
  },
  {
    id: 'true-phase',
    guarantee: 'A pod ends as Succeeded if all its app containers did and else as Failed, and does so before it goes.',
    source: lifecycle('pod-phase'),
    rule: truePhase,
  },
  {
    id: 'phase-order',
    guarantee: 'No pod leaves a terminal phase.',
    source: lifecycle('pod-phase'),
    rule: phaseOrder,
  },
  {
    id: 'steady-status',
    guarantee:
      "On a node that has lost nothing, a status keeps a pod's address, its restart counts and its exit codes.",
    source: lifecycle('container-states'),
    rule: steadyStatus,
  },
  {
    id: 'progress',
    guarantee: 'A pod that can start, restart or end does, within its back-off and the start budget.',
    source: lifecycle('container-restarts'),
    rule: progress,
  },
  {
    id: 'pod-goes',
    guarantee: 'Every deleted pod that no finalizer holds goes, within its grace period and the removal budget.',
    source: lifecycle('pod-termination-flow'),
    rule: deletedPodsGo,
  },
  {
    id: 'namespace-goes',
    guarantee: 'A deleted namespace goes once its pods have.',
    source: docs('tasks/administer-cluster/namespaces/#deleting-a-namespace'),
    rule: namespacesGo,
  },
  {
    id: 'unique-address',
    guarantee: 'No two running pods off the host network have the same address.',
    source: docs('concepts/services-networking/#the-kubernetes-network-model'),
    rule: uniqueAddresses,
  },
  {
    id: 'network-released',
    guarantee: 'Each ADD of a deleted pod is undone by a DEL that frees its address.',
    source: 'https://github.com/containernetworking/cni/blob/main/SPEC.md#lifecycle--ordering',
    rule: networkReleased,
  },
  {
    id: 'volumes-released',
    guarantee:
      "A deleted pod's volumes are unpublished and unstaged, in that order and after its processes, and its files go.",
    source: 'https://github.com/container-storage-interface/spec/blob/master/spec.md#volume-lifecycle',
    rule: volumesReleased,
  },
];

export function observe(history: History): Observation[] {
  return huntedRules.flatMap(({ id, rule }) =>
    rulingsOf(rule, history).map((ruling) => ({
      ...ruling,
      rule: id,
      signature: `${id}.${ruling.symptom ?? 'broken'}`,
    })),
  );
}

function rulingsOf(rule: GeneralRule, history: History): Judged[] {
  try {
    return rule([history]).rulings ?? [];
  } catch (error) {
    if (!isNamed(error, 'Inconclusive')) throw error;
    return [{ ...notExercised(messageOf(error)), history }];
  }
}
