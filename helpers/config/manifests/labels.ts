/** The labels and annotations of a copy on a user's cluster, where other controllers and network policies act on them. */
import type { KubeObject } from '../../kube/objects.js';
import { isMapping } from '../json-schema.js';
import { podTemplateOf } from './shapes.js';

type Mapping = Record<string, unknown>;

/** By convention no controller acts on a key with no prefix, or on the recommended labels. The rest are Kubernetes' own. */
const inert = /^([^/]+|(app|apps|batch|statefulset)\.kubernetes\.io\/.+)$/;
/** The token controller fills in such a Secret, for an account of the same namespace. */
const keptAnnotation = 'kubernetes.io/service-account.name';
const fieldPath = /^metadata\.(labels|annotations)\['(.+)'\]$/;

/** Nobody but the copy knows this key. */
function privateKey(key: string): string {
  return `copy.podlife.invalid/${key
    .replace('/', '.')
    .slice(-63)
    .replace(/^[\W_]+/, '')}`;
}

/**
 * Keeps only what the copy itself selects by, or reads through the downward API. Such a key is renamed if another
 * controller may know it. Gives the keys that the copy no longer has.
 */
export function keepOwnLabels(objects: KubeObject[]): string[] {
  const used = new Set<string>();
  for (const object of objects)
    changeReferences(object, (key) => {
      used.add(key);
      return key;
    });
  const lost = new Set<string>();
  const keep = (pairs: Record<string, string> | undefined, isKept: (key: string) => boolean): void => {
    for (const key of Object.keys(pairs ?? {}).filter((each) => !isKept(each))) {
      lost.add(key);
      Reflect.deleteProperty(pairs ?? {}, key);
    }
  };
  for (const object of objects) {
    const pod = podTemplateOf(object)?.metadata;
    for (const metadata of new Set([object.metadata, pod])) {
      keep(metadata?.labels, (key) => metadata === pod && used.has(key));
      keep(metadata?.annotations, (key) => key === keptAnnotation || (metadata === pod && used.has(key)));
    }
  }
  const renamed = [
    ...podKeysOf(objects, 'annotations'),
    ...podKeysOf(objects, 'labels').filter((key) => !inert.test(key)),
  ];
  renameKeys(objects, renamed);
  return [...new Set([...lost, ...renamed])].sort();
}

/** On the pods, and wherever the copy refers to them. */
export function renameKeys(objects: KubeObject[], keys: string[]): void {
  const rename = (key: string): string => (keys.includes(key) ? privateKey(key) : key);
  for (const object of objects) {
    const { labels, annotations } = podTemplateOf(object)?.metadata ?? {};
    for (const pairs of [labels, annotations]) changeKeys(pairs, rename);
    changeReferences(object, rename);
  }
}

export function podKeysOf(objects: KubeObject[], of: 'labels' | 'annotations'): string[] {
  return [...new Set(objects.flatMap((object) => Object.keys(podTemplateOf(object)?.metadata?.[of] ?? {})))];
}

/** Visits each place where the object names a pod's label or annotation. */
function changeReferences(object: KubeObject, change: (key: string) => string): void {
  const { spec } = object as { spec?: Mapping };
  if (object.kind === 'Service') changeKeys(spec?.selector, change);
  const visit = (value: unknown): void => {
    if (Array.isArray(value)) value.forEach(visit);
    if (!isMapping(value)) return;
    changeKeys(value.matchLabels, change);
    for (const term of Array.isArray(value.matchExpressions) ? value.matchExpressions : [])
      if (isMapping(term)) term.key = change(String(term.key));
    for (const name of ['matchLabelKeys', 'mismatchLabelKeys'])
      if (Array.isArray(value[name])) value[name] = value[name].map((key) => change(String(key)));
    if (typeof value.fieldPath === 'string')
      value.fieldPath = value.fieldPath.replace(
        fieldPath,
        (_, of: string, key: string) => `metadata.${of}['${change(key)}']`,
      );
    // Those two select nodes and namespaces.
    for (const [key, item] of Object.entries(value))
      if (key !== 'nodeAffinity' && key !== 'namespaceSelector') visit(item);
  };
  visit(spec);
}

function changeKeys(pairs: unknown, change: (key: string) => string): void {
  if (!isMapping(pairs)) return;
  for (const [key, value] of Object.entries(pairs)) {
    Reflect.deleteProperty(pairs, key);
    pairs[change(key)] = value;
  }
}
