/** How much a copy would make. */
import { sum } from 'd3-array';
import type { Kinds, KubeObject } from '../../kube/objects.js';
import { Refusal } from '../../support/exit.js';
import { podSpecsOf } from './shapes.js';

/** Three nodes hold 330 pods. */
const most = { ofOne: 100, pods: 250, claims: 250 };

/** A Job's finished pods stay, so they count too. */
export function podCountOf(object: KubeObject, nodes = 3): number {
  if (podSpecsOf(object).length === 0) return 0;
  if (object.kind === 'DaemonSet') return nodes;
  const {
    replicas,
    parallelism = 1,
    completions = 1,
  } = (object as { spec?: Record<string, number | undefined> }).spec ?? {};
  return object.kind === 'Job' ? Math.max(parallelism, completions) : (replicas ?? 1);
}

/** `objects` have their autoscalers' minimum as their replicas. */
export function refuseIfTooLarge(objects: KubeObject[], titleOf: (object: KubeObject) => string): void {
  const largest = objects.find((object) => podCountOf(object) > most.ofOne);
  if (largest)
    throw new Refusal(
      `${titleOf(largest)} would have ${podCountOf(largest)} pods, which is over the limit of ${most.ofOne}. Lower its replicas, or its autoscaler's minReplicas.`,
    );
  const claimsOf = (object: KubeObject): number =>
    object.kind === 'PersistentVolumeClaim'
      ? 1
      : podCountOf(object) * ((object as Kinds['StatefulSet']).spec?.volumeClaimTemplates?.length ?? 0);
  const totals = { pods: sum(objects, (object) => podCountOf(object)), claims: sum(objects, claimsOf) };
  for (const what of ['pods', 'claims'] as const)
    if (totals[what] > most[what])
      throw new Refusal(
        `The manifests would make ${totals[what]} ${what}, which is over the limit of ${most[what]}. Lower their replicas, or use --leave-out.`,
      );
}
