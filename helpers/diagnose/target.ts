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

/** The object that `why KIND/NAME` means. One that needs a namespace is in `default` unless told otherwise. */
export function parseTarget(text: string, namespace = 'default'): KubeObject {
  const [word = '', name, ...extra] = text.trim().split('/');
  if (!word || !name || extra.length > 0) {
    throw new Refusal(`${JSON.stringify(text)} is not KIND/NAME. Write ns/shop, or pod/web-0 -n shop.`);
  }
  const known = kinds.find(({ spelling }) => spelling.test(word));
  if (!known)
    throw new Refusal(`why explains ns, node, pod, pvc, pv, deploy, sts, ds and job, not ${JSON.stringify(word)}.`);
  return ref(known.kind, validName(name), known.namespaced ? validName(namespace) : undefined);
}

function validName(name: string): string {
  if (/^[a-z0-9]([a-z0-9.-]{0,251}[a-z0-9])?$/.test(name)) return name;
  throw new Refusal(
    `${JSON.stringify(name)} is not a Kubernetes name, which has only lower-case letters, digits, "-" and ".".`,
  );
}
