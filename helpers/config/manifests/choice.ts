/** Which of a user's objects a copy has, and with how many replicas. */
import picomatch from 'picomatch';
import type { Kinds, KubeObject } from '../../kube/objects.js';
import { Refusal } from '../../support/exit.js';
import { builtInKind, titleOf } from './shapes.js';

type Autoscaler = KubeObject & { spec?: { minReplicas?: number; scaleTargetRef?: { kind: string; name: string } } };

const argoInstall = /\b(Pre|Post)?Sync\b/;

/** A glob that matches nothing is a typing mistake. */
export function leftOutBy(globs: string[], objects: KubeObject[]): (object: KubeObject) => boolean {
  const matches = (glob: string, object: KubeObject): boolean =>
    picomatch.isMatch(titleOf(object), glob.includes('/') ? glob : `${glob}/*`, { nocase: true });
  const idle = globs.find((glob) => !objects.some((object) => matches(glob, object)));
  if (idle !== undefined)
    throw new Refusal(`--leave-out "${idle}" matches no object of the manifests. Give KIND or KIND/NAME.`);
  return (object) => globs.some((glob) => matches(glob, object));
}

export function whyNotCopied(object: KubeObject, isConfined: boolean): string | undefined {
  const { kind, metadata } = object;
  if (kind === 'HorizontalPodAutoscaler') return 'so that the number of pods stays at its minimum';
  if (builtInKind(object) === 'CronJob') return 'so that it does not run, and its pods get no checks';
  if (kind.endsWith('NetworkPolicy') && isConfined) return "since it could widen the copy's confinement";
  if (metadata.ownerReferences?.length) return 'since its owner makes it';
  const hook = metadata.annotations?.['helm.sh/hook'];
  if (hook !== undefined && !hook.includes('install')) return 'since Helm does not run that hook in an install';
  const phase = metadata.annotations?.['argocd.argoproj.io/hook'];
  return phase === undefined || argoInstall.test(phase)
    ? undefined
    : 'since Argo CD does not run that hook in an install';
}

export function installHookOf(object: KubeObject): string | undefined {
  if (!['Job', 'Pod'].includes(builtInKind(object) ?? '')) return undefined;
  const { 'helm.sh/hook': helm = '', 'argocd.argoproj.io/hook': argo = '' } = object.metadata.annotations ?? {};
  return /(pre|post)-install/.exec(helm)?.[0] ?? argoInstall.exec(argo)?.[0];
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
