/** What podlife itself relies on in a manifest. The API server checks the rest. */
import { z } from 'zod';
import type { Container, Kinds, KubeObject, Pod, PodSpec } from '../../kube/objects.js';

export type Controller = Kinds['Deployment'] | Kinds['StatefulSet'] | Kinds['DaemonSet'];
export type PodTemplate = { metadata?: Partial<Pod['metadata']> } & Pick<Pod, 'spec'>;

const list = <T extends z.ZodType>(item: T): z.ZodOptional<z.ZodArray<T>> => z.array(item).optional();
const texts = z.record(z.string(), z.string()).optional();
const anything = z.object({});
const metadata = z.object({ labels: texts, annotations: texts, finalizers: list(z.string()) });
const terms = z.object({ nodeSelectorTerms: z.array(z.object({ matchFields: list(anything) })) });

const container = z.object({
  name: z.string(),
  image: z.string().optional(),
  ports: list(z.object({ containerPort: z.int() })),
  env: list(
    z.object({
      name: z.string(),
      value: z.string().optional(),
      valueFrom: z.object({ fieldRef: z.object({ fieldPath: z.string() }).optional() }).optional(),
    }),
  ),
  volumeMounts: list(anything),
  securityContext: z.object({ capabilities: z.object({ add: list(z.string()) }).optional() }).optional(),
});
const podSpec = z.object({
  containers: z.array(container).min(1),
  initContainers: list(container),
  volumes: list(anything),
  securityContext: z.object({ sysctls: list(z.object({ name: z.string() })) }).optional(),
  tolerations: list(anything),
  imagePullSecrets: list(anything),
  topologySpreadConstraints: list(z.object({ topologyKey: z.string() })),
  affinity: z
    .object({
      nodeAffinity: z
        .object({
          requiredDuringSchedulingIgnoredDuringExecution: terms.optional(),
          preferredDuringSchedulingIgnoredDuringExecution: list(anything),
        })
        .optional(),
    })
    .optional(),
});
const template = z.object({ metadata: metadata.optional(), spec: podSpec });
const selector = z.object({
  matchLabels: texts,
  matchExpressions: list(z.object({ key: z.string(), operator: z.string(), values: list(z.string()) })),
});
const claim = z.object({ metadata: z.object({ name: z.string() }), spec: anything });
const count = z.int().min(0).optional();
const controller = z.object({ replicas: count, selector, template });
const words = list(z.string());

const specs: Record<string, z.ZodType | undefined> = {
  Deployment: controller,
  DaemonSet: controller,
  ReplicaSet: controller,
  StatefulSet: controller.extend({ volumeClaimTemplates: list(claim) }),
  Job: z.object({ template, parallelism: count, completions: count }),
  ReplicationController: z.object({ replicas: count, template }),
  HorizontalPodAutoscaler: z.object({ minReplicas: count }),
  CronJob: z.object({ jobTemplate: z.object({ spec: z.object({ template }) }) }),
  Pod: podSpec,
  PersistentVolumeClaim: anything,
  PodDisruptionBudget: z.object({ selector: selector.optional() }),
  Service: z.object({ selector: texts, ports: list(z.object({ port: z.int(), name: z.string().optional() })) }),
};

/** A custom resource may have the kind of a built-in one, as Knative's Service does. */
export function builtInKind({ apiVersion, kind }: KubeObject): string | undefined {
  return /^(\w+\/|(networking|rbac\.authorization)\.k8s\.io\/)?v\w+$/.test(apiVersion) ? kind : undefined;
}

export function ofKind<K extends keyof Kinds>(objects: KubeObject[], kind: K): Kinds[K][] {
  return objects.filter((object) => builtInKind(object) === kind) as Kinds[K][];
}

export function mistakesInObject(value: unknown): string[] {
  const name = z.string().regex(/^[^\s/%]{1,253}$/, 'must be a name');
  const object = z.object({
    apiVersion: z.string().regex(/^([\w.-]+\/)?\w+$/, 'must be such as apps/v1'),
    kind: z.string().regex(/^\w+$/, 'must be one word'),
    metadata: metadata.extend({ name, namespace: name.or(z.literal('')).optional() }),
  });
  const issues = (schema: z.ZodType): string[] =>
    (schema.safeParse(value).error?.issues ?? [])
      .slice(0, 5)
      .map(({ path, message }) => `${path.join('.') || 'the document'}: ${message.replace('Invalid input: ', '')}`);
  if (issues(object).length > 0) return issues(object);
  const kind = builtInKind(value as KubeObject) ?? '';
  if (kind === 'Secret') return issues(z.object({ data: texts, stringData: texts }));
  if (kind === 'Role') return issues(z.object({ rules: list(z.object({ resources: words, verbs: words })) }));
  if (kind === 'RoleBinding') return issues(z.object({ roleRef: anything, subjects: list(anything) }));
  const spec = Object.hasOwn(specs, kind) ? specs[kind] : undefined;
  return spec ? issues(z.object({ spec })) : [];
}

/** The pod that an object is, or makes. */
export function podTemplateOf(object: KubeObject): PodTemplate | undefined {
  const { spec } = object as { spec?: { template?: PodTemplate; jobTemplate?: { spec: { template: PodTemplate } } } };
  const kind = builtInKind(object) ?? '';
  if (kind === 'Pod') return object;
  if (Object.hasOwn(specs, kind)) return spec?.jobTemplate?.spec.template ?? spec?.template;
  // Such as an Argo Rollout, which takes the same template as a Deployment.
  return isCustom(object) && controller.safeParse(spec).success ? spec?.template : undefined;
}

const builtInGroups = new RegExp(
  `^(|apps|batch|policy|autoscaling|extensions|(${[
    'admissionregistration|apiextensions|apiregistration|certificates|coordination|discovery|events',
    'flowcontrol\\.apiserver|networking|node|rbac\\.authorization|resource|scheduling|storage',
  ].join('|')})\\.k8s\\.io)$`,
);

export function groupOf({ apiVersion }: KubeObject): string {
  return apiVersion.includes('/') ? apiVersion.replace(/\/.*/, '') : '';
}

/** Whether a CustomResourceDefinition must give the cluster its kind. */
export function isCustom(object: KubeObject): boolean {
  return !builtInGroups.test(groupOf(object));
}

export function containersOf(spec: PodSpec | undefined): Container[] {
  return [...(spec?.initContainers ?? []), ...(spec?.containers ?? [])];
}

export function titleOf({ kind, metadata }: KubeObject): string {
  return `${kind}/${metadata.name}`;
}

/** The pod that a built-in kind has, or each that a custom resource spells out, as an Argo Rollout does. */
export function podSpecsOf(object: KubeObject): PodSpec[] {
  const inside = (value: unknown): PodSpec[] => {
    if (typeof value !== 'object' || value === null) return [];
    return 'containers' in value && podSpec.safeParse(value).success
      ? [value as PodSpec]
      : Object.values(value).flatMap(inside);
  };
  return inside((object as { spec?: unknown }).spec);
}
