/** Which of a user's objects a copy has, and with how many replicas. */
import picomatch from 'picomatch';
import type { Kinds, KubeObject } from '../../kube/objects.js';
import { Refusal } from '../../support/exit.js';
import { argoPhaseOf } from './order.js';
import { builtInKind, groupOf, ofKind, podTemplateOf, titleOf } from './shapes.js';

type Autoscaler = KubeObject & { spec?: { minReplicas?: number; scaleTargetRef?: { kind: string; name: string } } };

/** A glob that matches nothing is a typing mistake. */
export function leftOutBy(globs: string[], objects: KubeObject[]): (object: KubeObject) => boolean {
  const matches = (glob: string, object: KubeObject): boolean =>
    picomatch.isMatch(titleOf(object), glob.includes('/') ? glob : `${glob}/*`, { nocase: true });
  const unmatched = globs.find((glob) => !objects.some((object) => matches(glob, object)));
  if (unmatched !== undefined)
    throw new Refusal(`--leave-out "${unmatched}" matches no object of the manifests. Give KIND or KIND/NAME.`);
  return (object) => globs.some((glob) => matches(glob, object));
}

export function whyNotCopied(object: KubeObject, all: KubeObject[], isConfined: boolean): string | undefined {
  const { kind, metadata } = object;
  if (kind === 'HorizontalPodAutoscaler') return 'so that the number of pods stays at its minimum';
  if (builtInKind(object) === 'CronJob') return 'so that it does not run, and its pods get no checks';
  if (kind.endsWith('NetworkPolicy') && isConfined) return "since it could widen the copy's confinement";
  if (metadata.ownerReferences?.length) return 'since its owner makes it';
  const isOfService = ofKind(all, 'Service').some(
    (service) => service.metadata.name === metadata.name && service.spec?.selector,
  );
  if (builtInKind(object) === 'Endpoints' && isOfService) return 'since its Service makes it';
  const hook = metadata.annotations?.['helm.sh/hook'];
  if (hook !== undefined && !hook.includes('install')) return 'since Helm does not run that hook in an install';
  const isArgoHook = metadata.annotations?.['argocd.argoproj.io/hook'] !== undefined;
  return isArgoHook && !argoPhaseOf(object) ? 'since Argo CD does not run that hook in an install' : undefined;
}

export function withReplicasFixed(object: KubeObject, all: KubeObject[]): KubeObject {
  const { spec } = object as Kinds['Deployment'];
  const scaler = (all as Autoscaler[]).find(
    (each) =>
      each.kind === 'HorizontalPodAutoscaler' &&
      `${each.spec?.scaleTargetRef?.kind ?? ''}/${each.spec?.scaleTargetRef?.name ?? ''}` === titleOf(object),
  );
  return scaler ? ({ ...object, spec: { ...spec, replicas: scaler.spec?.minReplicas ?? 1 } } as KubeObject) : object;
}

type Rollout = KubeObject & { spec?: Record<string, unknown> & { strategy?: { canary?: Record<string, unknown> } } };

/** The Deployment that runs the same pods as an Argo Rollout. Nothing for any other object. */
export function deploymentFor(object: KubeObject, all: KubeObject[]): KubeObject | undefined {
  if (object.kind !== 'Rollout' || groupOf(object) !== 'argoproj.io' || !podTemplateOf(object)) return undefined;
  if (ofKind(all, 'Deployment').some(({ metadata }) => metadata.name === object.metadata.name)) return undefined;
  const { replicas, selector, template, minReadySeconds, strategy } = (object as Rollout).spec ?? {};
  // Blue-green starts all the new pods before it stops an old one.
  const { maxSurge, maxUnavailable } = strategy?.canary ?? { maxSurge: '100%', maxUnavailable: 0 };
  const spec = {
    replicas,
    selector,
    template,
    minReadySeconds,
    strategy: { rollingUpdate: { maxSurge, maxUnavailable } },
  };
  return { apiVersion: 'apps/v1', kind: 'Deployment', metadata: object.metadata, spec } as KubeObject;
}
