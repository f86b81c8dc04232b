/** Reads a user's manifests as kubectl would. No message quotes them, since they can hold secrets. */
import { readdirSync, statSync } from 'node:fs';
import { basename, join, sep } from 'node:path';
import { isatty } from 'node:tty';
import { fileURLToPath } from 'node:url';
import { isDeepStrictEqual } from 'node:util';
import type { SourceLine } from '../../history/application.js';
import type { KubeObject } from '../../kube/objects.js';
import { Refusal, messageOf } from '../../support/exit.js';
import { readBounded } from '../../support/read-bounded.js';
import { isMapping } from '../json-schema.js';
import { Allowance, type Document, most, parseDocuments } from './documents.js';
import type { Path } from './lines.js';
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

const locators = new WeakMap<KubeObject, (path: Path) => SourceLine>();

/** Where a part of an object was written. Nothing for an object that was not read from a file. */
export function sourceOf(object: KubeObject, ...path: Path): SourceLine | undefined {
  return locators.get(object)?.(path);
}

export function readManifests(sources: ManifestSource[]): KubeObject[] {
  const unique = new Map<string, Found>();
  const allowance = new Allowance();
  const all = [...new Set(sources)].flatMap((source) => objectsOf(source, allowance));
  for (const [index, found] of all.entries()) {
    const { kind, metadata } = found.object;
    // The API server would add random letters, and a check's id must be the same in every run.
    if (metadata.generateName && metadata.name === metadata.generateName) {
      const alike = all.slice(0, index).filter(({ object }) => object.metadata.generateName === metadata.generateName);
      metadata.name = `${metadata.generateName}${alike.length + 1}`;
    }
    const title = `${kind} ${metadata.name}`;
    const first = unique.get(title);
    if (first && !isDeepStrictEqual(first.object, found.object))
      throw new Refusal(`${first.where} and ${found.where} both define ${title}. The copy has one namespace for all.`);
    unique.set(title, found);
    if (unique.size > mostObjects) throw new Refusal(`The manifests are over the limit of ${mostObjects} objects.`);
  }
  return [...unique.values()].map(({ object }) => object);
}

function objectsOf(source: ManifestSource, allowance: Allowance): Found[] {
  if (source instanceof URL) return objectsOf(fileURLToPath(source), allowance);
  if (typeof source !== 'string') return objectsIn(source, { where: 'an object' });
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
  return parseDocuments(text, file, hint, allowance).flatMap((document) => objectsIn(document.value, document, hint));
}

/** A template leaves `key:` with no value where the API takes the key to be absent. */
function withoutNulls(_key: string, value: unknown): unknown {
  return Array.isArray(value) ? value.filter((item) => item !== null) : (value ?? undefined);
}

function objectsIn(written: unknown, document: Pick<Document, 'where'> & Partial<Document>, hint = ''): Found[] {
  const { where, locate } = document;
  if (written === null || written === undefined) return [];
  if (Array.isArray(written)) return written.flatMap((item) => objectsIn(item, document, hint));
  if (isMapping(written) && String(written.kind).endsWith('List') && !isMapping(written.spec))
    return objectsIn(written.items, document, hint);
  const value: unknown = JSON.parse(JSON.stringify(written, withoutNulls));
  if (isMapping(value) && isMapping(value.metadata)) value.metadata.name ??= value.metadata.generateName;
  const mistakes = mistakesInObject(value);
  if (mistakes.length > 0)
    throw new Refusal(`${where} is not a valid Kubernetes object: ${mistakes.join('; ')}.${hint}`);
  const object = value as KubeObject;
  if (locate) locators.set(object, (path) => withShortPath(locate(written, path)));
  return [{ object, where }];
}

/** A configuration file's paths are made absolute, and a report is read on other machines. */
function withShortPath(source: SourceLine): SourceLine {
  const inside = `${process.cwd()}${sep}`;
  return source.file.startsWith(inside) ? { ...source, file: source.file.slice(inside.length) } : source;
}
