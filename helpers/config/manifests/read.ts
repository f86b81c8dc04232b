/** Reads a user's manifests as kubectl would. No message quotes them, since they can hold secrets. */
import { readdirSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { isatty } from 'node:tty';
import { fileURLToPath } from 'node:url';
import { isDeepStrictEqual } from 'node:util';
import { LineCounter, type Tags, parseAllDocuments } from 'yaml';
import { Refusal, messageOf } from '../../history/exit.js';
import { readBounded } from '../../history/read-bounded.js';
import type { KubeObject } from '../../kube/objects.js';
import { isMapping } from '../json-schema.js';
import { mistakesInObject } from './shapes.js';

/** A file, a folder, `-` for standard input, or an object. */
export type ManifestSource = string | URL | object;

interface Found {
  object: KubeObject;
  /** `FILE:LINE` */
  where: string;
}

const mostBytes = 4 * 1024 * 1024;
const mostObjects = 500;
const renderers: Record<string, string | undefined> = {
  'Chart.yaml': 'helm template',
  'kustomization.yaml': 'kustomize build',
  'kustomization.yml': 'kustomize build',
};

export function readManifests(sources: ManifestSource[]): KubeObject[] {
  const unique = new Map<string, Found>();
  for (const found of [...new Set(sources)].flatMap(objectsOf)) {
    const { kind, metadata } = found.object;
    const title = `${kind} ${metadata.name}`;
    const first = unique.get(title);
    if (first && !isDeepStrictEqual(first.object, found.object))
      throw new Refusal(`${first.where} and ${found.where} both define ${title}. The copy has one namespace for all.`);
    if (unique.set(title, found).size > mostObjects)
      throw new Refusal(`The manifests are over the limit of ${mostObjects} objects.`);
  }
  return [...unique.values()].map(({ object }) => object);
}

function objectsOf(source: ManifestSource): Found[] {
  if (source instanceof URL) return objectsOf(fileURLToPath(source));
  if (typeof source !== 'string') return objectsIn(structuredClone(source), 'an object');
  if (source === '-' && isatty(0)) throw new Refusal('--workload - reads standard input, and nothing is piped to it.');
  return filesOf(source).flatMap((file) =>
    parseManifests(readBounded(file, 'manifest file', mostBytes), file === '-' ? 'standard input' : file),
  );
}

function filesOf(path: string): string[] {
  let names: string[];
  try {
    if (path === '-' || !statSync(path).isDirectory()) return [path];
    names = readdirSync(path, { recursive: true, encoding: 'utf8' });
  } catch (error) {
    throw new Refusal(`Cannot read the manifests ${path}: ${messageOf(error)}`);
  }
  const files = names.filter((name) => /\.(ya?ml|json)$/i.test(name) && !/(^|[/\\])\./.test(name)).sort();
  const source = files.find((name) => renderers[basename(name)]);
  if (source)
    throw new Refusal(
      `${path} has ${source}, so it must be rendered first: ${renderers[basename(source)] ?? ''} FOLDER | podlife run --workload -`,
    );
  if (files.length === 0) throw new Refusal(`${path} has no .yaml, .yml or .json file.`);
  return files.map((name) => join(path, name));
}

/** kubectl reads YAML 1.1, so `0400` is octal and `yes` is true, but it leaves dates and `12:30` as text. */
function withoutTimes(tags: Tags): Tags {
  return tags.filter((tag) => typeof tag === 'string' || (tag.format !== 'TIME' && !tag.tag.endsWith(':timestamp')));
}

export function parseManifests(text: string, file: string): Found[] {
  const lineCounter = new LineCounter();
  const place = (offset: number): string => `${file}:${lineCounter.linePos(offset).line}`;
  const hint = /^[^#"'\n]*\{\{/m.test(text) ? ' If it is a template, render it first, as "helm template" does.' : '';
  const options = { version: '1.1', uniqueKeys: false, prettyErrors: false, logLevel: 'silent' } as const;
  // The parser does not take a lone CR for the line break that it is.
  return parseAllDocuments(text.replace(/\r\n?/g, '\n'), { ...options, customTags: withoutTimes, lineCounter }).flatMap(
    (document) => {
      const [error] = document.errors;
      const problem = error?.code.toLowerCase().replaceAll('_', ' ');
      if (error) throw new Refusal(`${place(error.pos[0])} is not valid YAML or JSON (${problem ?? ''}).${hint}`);
      const where = place(document.contents?.range[0] ?? 0);
      let value: unknown;
      try {
        value = JSON.parse(JSON.stringify([document.toJS()], withoutNulls));
      } catch {
        throw new Refusal(`${where} has an alias that is unknown, holds itself, or is used too often.`);
      }
      return objectsIn(value, where, hint);
    },
  );
}

/** A template leaves `key:` with no value where the API takes the key to be absent. */
function withoutNulls(_key: string, value: unknown): unknown {
  return Array.isArray(value) ? value.filter((item) => item !== null) : (value ?? undefined);
}

function objectsIn(value: unknown, where: string, hint = ''): Found[] {
  if (value === null) return [];
  if (Array.isArray(value)) return value.flatMap((item) => objectsIn(item, where, hint));
  if (isMapping(value) && String(value.kind).endsWith('List') && !isMapping(value.spec))
    return objectsIn(value.items ?? null, where, hint);
  const mistakes = mistakesInObject(value);
  if (mistakes.length > 0)
    throw new Refusal(`${where} is not a valid Kubernetes object: ${mistakes.join('; ')}.${hint}`);
  return [{ object: value as KubeObject, where }];
}
