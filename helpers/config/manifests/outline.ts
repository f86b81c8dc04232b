/** What a history keeps of a workload's manifest. */
import type { WorkloadOutline } from '../../history/application.js';
import type { Kinds, KubeObject } from '../../kube/objects.js';
import { selects } from '../../support/selector.js';
import type { Settings } from '../schema.js';
import { portsOf } from './ports.js';
import { type Controller, type PodTemplate, ofKind } from './shapes.js';

export function idOf({ kind, metadata }: KubeObject): string {
  return `${kind}-${metadata.name}`.toLowerCase().replace(/[^a-z0-9.-]/g, '-');
}

export function outlineOf(
  controller: Controller,
  objects: KubeObject[],
  overrides: Settings['ports'],
): WorkloadOutline {
  const { replicas = 1, strategy, paused, template } = (controller as Kinds['Deployment']).spec ?? {};
  const { updateStrategy } = (controller as Kinds['StatefulSet']).spec ?? {};
  const budgets = ofKind(objects, 'PodDisruptionBudget').filter(
    (budget) => budget.spec?.selector && selects(budget.spec.selector, template?.metadata?.labels),
  );
  const firstThatHolds = (reasons: Record<string, unknown>): string | undefined =>
    Object.keys(reasons).find((reason) => reasons[reason]);
  return {
    id: idOf(controller),
    kind: controller.kind as WorkloadOutline['kind'],
    name: controller.metadata.name,
    replicas,
    ...portsOf(template ?? {}, ofKind(objects, 'Service'), overrides),
    ...likenessOf(template ?? {}),
    emptyDirs: template?.spec?.volumes?.flatMap(({ name, emptyDir }) => (emptyDir ? name : [])),
    budgets: budgets.map(({ metadata }) => metadata.name),
    neverRolls: firstThatHolds({
      'its update strategy is OnDelete': updateStrategy?.type === 'OnDelete',
      'its update strategy has a partition': updateStrategy?.rollingUpdate?.partition,
      'it is paused': paused,
    }),
    updatesWithDowntime: firstThatHolds({
      'its strategy is Recreate': strategy?.type === 'Recreate',
      'a StatefulSet stops its only pod before it starts the next': controller.kind === 'StatefulSet' && replicas === 1,
    }),
  };
}

/** What stays the same from one release name, version or registry to another. */
export function likenessOf({ metadata, spec }: PodTemplate): Pick<WorkloadOutline, 'product' | 'images'> {
  return {
    product: metadata?.labels?.['app.kubernetes.io/name'],
    images: spec?.containers.map(({ image = '' }) => image.replace(/@.*/, '').replace(/^.*\/|:[^/]*$/g, '')),
  };
}
