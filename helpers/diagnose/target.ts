import { type Kind, type KubeObject, ref } from '../kube/objects.js';
import { Refusal } from '../history/exit.js';

const spellings: [Kind, RegExp][] = [
  ['Namespace', /^(ns|namespaces?)$/i],
  ['Pod', /^(po|pods?)$/i],
  ['PersistentVolumeClaim', /^(pvc|claim|persistentvolumeclaim)s?$/i],
  ['PersistentVolume', /^(pv|persistentvolume)s?$/i],
];

/** The object that `why KIND/NAME` means. A pod or a claim is in `default` unless told otherwise. */
export function parseTarget(text: string, namespace = 'default'): KubeObject {
  const [word = '', name, ...extra] = text.trim().split('/');
  if (!word || !name || extra.length > 0) {
    throw new Refusal(`${JSON.stringify(text)} is not KIND/NAME. Write ns/shop, or pod/web-0 -n shop.`);
  }
  const [kind] = spellings.find(([, spelling]) => spelling.test(word)) ?? [];
  if (!kind)
    throw new Refusal(
      `why explains a namespace (ns), pod (po), claim (pvc) or volume (pv), not ${JSON.stringify(word)}.`,
    );
  const namespaced = kind === 'Pod' || kind === 'PersistentVolumeClaim';
  return ref(kind, validName(name), namespaced ? validName(namespace) : undefined);
}

function validName(name: string): string {
  if (/^[a-z0-9]([a-z0-9.-]{0,251}[a-z0-9])?$/.test(name)) return name;
  throw new Refusal(
    `${JSON.stringify(name)} is not a Kubernetes name, which has only lower-case letters, digits, "-" and ".".`,
  );
}
