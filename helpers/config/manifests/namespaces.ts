/** The names of the original's namespaces, in what a user's programs are told. The copy has one of its own for them all. */
import type { Container, KubeObject } from '../../kube/objects.js';
import type { Home } from './addresses.js';
import { containersOf, podSpecsOf, titleOf } from './shapes.js';

/** Such as `--lease-namespace=locks`, `namespace: locks` or `WATCH_NAMESPACES="a,b"`. */
const setting = /(namespaces?["']?(?:[ \t]{0,4}[=:][ \t]{0,4}|(?<=-\w{0,40}) )["']?)([a-z\d,-]{1,256})(?![\w.-])/gi;
const isSetting = /namespaces?$/i;

function moveList(list: string, from: string[], to: string): string {
  const names = list.split(',').map((name) => (from.includes(name) ? to : name));
  return names.includes(to) ? [...new Set(names)].join() : list;
}

/** Other systems have a namespace `default` too, so that is taken for Kubernetes' only where the pods have rights in one. */
export function namesToMove({ objects, namespaces }: Home): string[] {
  const usesApi = objects.some(({ kind }) => kind.endsWith('RoleBinding'));
  return namespaces.filter((name) => usesApi || name !== 'default');
}

/** In a script, an argument or a file of settings. */
export function moveSettings(text: string, from: string[], to: string): string {
  return text.replace(setting, (_, lead: string, list: string) => lead + moveList(list, from, to));
}

/** Changes the object where a variable's name or the argument before says that a value is a namespace, or it is `NAMESPACE/NAME`. */
export function moveArguments(object: KubeObject, home: Home, to: string): void {
  const namespaces = namesToMove(home);
  const names = home.objects.map(({ metadata }) => metadata.name);
  const move = (value: string, name = ''): string =>
    isSetting.test(name)
      ? moveList(value, namespaces, to)
      : value.replace(/(?<=^|=)([a-z\d-]+)\/([a-z\d.-]+)$/, (whole, namespace: string, own: string) =>
          namespaces.includes(namespace) && names.includes(own) ? `${to}/${own}` : whole,
        );
  for (const container of podSpecsOf(object).flatMap(containersOf)) {
    for (const variable of container.env ?? []) variable.value &&= move(variable.value, variable.name);
    for (const words of [container.command ?? [], container.args ?? []])
      for (const [index, word] of words.entries()) {
        const flag = words[index - 1];
        words[index] = move(word, flag?.startsWith('-') ? flag : undefined);
      }
  }
}

/** A note for each container whose arguments name a namespace: that the copy's takes its place, or that it may not. */
export function describeNamespaceUses(home: Home): string[] {
  const copy = 'podlife-copy';
  const names = home.objects.map(({ metadata }) => metadata.name);
  // The word `default`, or one that also names an object, probably does not mean the namespace.
  const unambiguous = home.namespaces.filter((name) => name !== 'default' && !names.includes(name));
  return home.objects.flatMap((object) => {
    if (podSpecsOf(object).length === 0) return [];
    const moved = structuredClone(object);
    moveArguments(moved, home, copy);
    const values = podSpecsOf(moved)
      .flatMap(containersOf)
      .flatMap(valuesOf)
      .map((value) => moveSettings(value, namesToMove(home), copy));
    const left = unambiguous.filter((name) =>
      values.some((value) => value.replace(/^-[\w.-]+=/, '').split(/[,/]/)[0] === name),
    );
    const notes = [
      values.some((value) => value.includes(copy)) &&
        `${titleOf(object)} has the copy's namespace in each argument and variable that names one of the original's.`,
      left.length > 0 &&
        `${titleOf(object)} has "${left.join('" and "')}" in an argument or a variable, which is not rewritten. If that means the namespace, the copy has another: take it from the downward API.`,
    ];
    return notes.filter((note) => note !== false);
  });
}

function valuesOf({ command = [], args = [], env = [] }: Container): string[] {
  return [...command, ...args, ...env.flatMap(({ value }) => value ?? [])];
}
