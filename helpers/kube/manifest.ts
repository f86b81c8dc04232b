import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { parse } from 'yaml';
import type { KubeObject } from './objects.js';

const texts = new Map<string, string>();

/** The text of a file under `manifests/`. */
export function manifestText(path: string): string {
  const text = texts.get(path) ?? readFileSync(createRequire(import.meta.url).resolve(`#manifests/${path}`), 'utf8');
  texts.set(path, text);
  return text;
}

/**
 * A YAML file under `manifests/`, with each value written `$name` replaced by `values[name]`. Whole values are
 * replaced after parsing, so nothing needs quoting; an undefined one drops its key.
 */
// eslint-disable-next-line @typescript-eslint/no-unnecessary-type-parameters -- the caller names the file's type
export function manifest<T = KubeObject>(path: string, values: Record<string, unknown> = {}): T {
  return parse(manifestText(path), (_key, value: unknown) => {
    const name = typeof value === 'string' ? /^\$(\w+)$/.exec(value)?.[1] : undefined;
    if (name === undefined) return value;
    if (!(name in values)) throw new Error(`manifests/${path} needs a value for $${name}.`);
    return values[name];
  }) as T;
}

/** For a container's command or variable, in which the kubelet would expand a lone `$`. */
export function unexpanded(text: string): string {
  return text.replaceAll('$', '$$$$');
}
