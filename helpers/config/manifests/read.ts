/** Reads a user's manifests as kubectl would. No message quotes them, since they can hold secrets. */
import { readdirSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { isatty } from 'node:tty';
import { fileURLToPath } from 'node:url';
import { isDeepStrictEqual } from 'node:util';
import type { KubeObject } from '../../kube/objects.js';
import { Refusal, messageOf } from '../../support/exit.js';
import { readBounded } from '../../support/read-bounded.js';
import { isMapping } from '../json-schema.js';
import { Allowance, most, parseDocuments } from './documents.js';
import { mistakesInObject } from './shapes.js';

/** A file, a folder, `-` for standard input, or an object. */
export type ManifestSource = string | URL | object;

interface Found {
  object: KubeObject;
  /** `FILE:LINE` */
  where: string;
}

const mostObjects = 500;
const renderers: Record<string, string | undefined> = {
  'Chart.yaml': 'helm template',
  'kustomization.yaml': 'kustomize build',
  'kustomization.yml': 'kustomize build',
};

export function readManifests(sources: ManifestSource[]): KubeObject[] {
  const unique = new Map<string, Found>();
  const allowance = new Allowance();
  for (const found of [...new Set(sources)].flatMap((source) => objectsOf(source, allowance))) {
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

function objectsOf(source: ManifestSource, allowance: Allowance): Found[] {
  if (source instanceof URL) return objectsOf(fileURLToPath(source), allowance);
  if (typeof source !== 'string') return objectsIn(structuredClone(source), 'an object');
  if (source === '-' && isatty(0)) throw new Refusal('--workload - reads standard input, and nothing is piped to it.');
  return filesOf(source).flatMap((file) =>
    parseManifests(readBounded(file, 'manifest file', most.bytes), file === '-' ? 'standard input' : file, allowance),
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

export function parseManifests(text: string, file: string, allowance = new Allowance()): Found[] {
  const hint = /^[^#"'\n]*\{\{/m.test(text) ? ' If it is a template, render it first, as "helm template" does.' : '';
  return parseDocuments(text, file, hint, allowance).flatMap(({ value, where }) =>
    objectsIn(JSON.parse(JSON.stringify([value], withoutNulls)), where, hint),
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
