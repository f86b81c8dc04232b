import { type Kind, type KubeObject, ref } from '../kube/objects.js';
import { Refusal } from '../support/exit.js';

const kinds: { kind: Kind; spelling: RegExp; namespaced: boolean }[] = [
  { kind: 'Namespace', spelling: /^(ns|namespaces?)$/i, namespaced: false },
  { kind: 'Node', spelling: /^(no|nodes?)$/i, namespaced: false },
  { kind: 'Pod', spelling: /^(po|pods?)$/i, namespaced: true },
  { kind: 'PersistentVolumeClaim', spelling: /^(pvc|claim|persistentvolumeclaim)s?$/i, namespaced: true },
  { kind: 'PersistentVolume', spelling: /^(pv|persistentvolume)s?$/i, namespaced: false },
  { kind: 'Deployment', spelling: /^(deploy|deployments?)(\.apps)?$/i, namespaced: true },
  { kind: 'StatefulSet', spelling: /^(sts|statefulsets?)(\.apps)?$/i, namespaced: true },
  { kind: 'DaemonSet', spelling: /^(ds|daemonsets?)(\.apps)?$/i, namespaced: true },
  { kind: 'Job', spelling: /^jobs?(\.batch)?$/i, namespaced: true },
];

export type Question =
  { about: 'object'; object: KubeObject } | { about: 'cluster' } | { about: 'drain'; node: string };

/** What the argument of `why` asks. `namespace` is that of `-n`, if it was given. */
export function parseQuestion(text: string, namespace?: string): Question {
  const [word = '', ...rest] = text.trim().split('/');
  if (/^cluster$/i.test(word)) {
    if (rest.length > 0) throw new Refusal('why cluster takes no name: --context says which cluster.');
    if (namespace !== undefined)
      throw new Refusal('why cluster looks at every namespace. For one, write ns/NAME without -n.');
    return { about: 'cluster' };
  }
  if (/^drain$/i.test(word)) {
    const [node, ...extra] = rest;
    if (!node || extra.length > 0)
      throw new Refusal(`${JSON.stringify(text)} is not drain/NODE. Write drain/worker-1.`);
    if (namespace !== undefined) throw new Refusal('A drain evicts the pods of every namespace. Leave out -n.');
    return { about: 'drain', node: validName(node) };
  }
  return { about: 'object', object: parseTarget(text, namespace) };
}

/** The object that `why KIND/NAME` means. One that needs a namespace is in `default` unless told otherwise. */
export function parseTarget(text: string, namespace = 'default'): KubeObject {
  const [word = '', name, ...extra] = text.trim().split('/');
  if (!word || !name || extra.length > 0) {
    throw new Refusal(
      `${JSON.stringify(text)} is not KIND/NAME. Write ns/shop, pod/web-0 -n shop, drain/worker-1 or cluster.`,
    );
  }
  const known = kinds.find(({ spelling }) => spelling.test(word));
  if (!known)
    throw new Refusal(
      `why explains ns, node, pod, pvc, pv, deploy, sts, ds, job, drain and cluster, not ${JSON.stringify(word)}.`,
    );
  return ref(known.kind, validName(name), known.namespaced ? validName(namespace) : undefined);
}

function validName(name: string): string {
  if (/^[a-z0-9]([a-z0-9.-]{0,251}[a-z0-9])?$/.test(name)) return name;
  throw new Refusal(
    `${JSON.stringify(name)} is not a Kubernetes name, which has only lower-case letters, digits, "-" and ".".`,
  );
}
