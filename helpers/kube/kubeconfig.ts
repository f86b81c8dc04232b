import { readFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { delimiter, dirname, join, resolve } from 'node:path';
import { parseDocument } from 'yaml';
import { z } from 'zod';
import { decodeText } from '../support/text.js';
import { CannotConnect } from './api-error.js';

/** kubectl writes `null` and `""` for what is not set. */
const optional = <T extends z.ZodType>(type: T): z.ZodOptional<z.ZodType<z.output<T> | undefined>> =>
  z.preprocess((value) => (value === null || value === '' ? undefined : value), type.optional()).optional();
const text = optional(z.string());

const execSchema = z.object({
  apiVersion: z.string(),
  command: z.string().min(1),
  args: optional(z.array(z.coerce.string())),
  env: optional(z.array(z.object({ name: z.string(), value: z.coerce.string() }))),
  installHint: text,
  provideClusterInfo: optional(z.boolean()),
});

const schemas = {
  context: z.object({ cluster: z.string(), user: text }),
  cluster: z.object({
    server: z.url({ protocol: /^https?$/ }),
    'certificate-authority': text,
    'certificate-authority-data': text,
    'insecure-skip-tls-verify': optional(z.boolean()),
    'tls-server-name': text,
    'proxy-url': optional(z.url()),
    extensions: optional(z.array(z.object({ name: z.string(), extension: z.unknown() }))),
  }),
  user: z.object({
    'client-certificate': text,
    'client-certificate-data': text,
    'client-key': text,
    'client-key-data': text,
    token: text,
    tokenFile: text,
    username: text,
    password: text,
    as: text,
    'as-groups': optional(z.array(z.string())),
    'auth-provider': z.unknown().optional(),
    exec: optional(execSchema),
  }),
};

const entries = optional(z.array(z.looseObject({ name: z.coerce.string() })));
const fileSchema = z.object({ contexts: entries, clusters: entries, users: entries });

type Section = keyof typeof schemas;
/** `folder` is what its paths are relative to. */
type Entry<S extends Section> = z.output<(typeof schemas)[S]> & { name: string; folder: string };
type File = z.output<typeof fileSchema> & { path: string };

export type ClusterEntry = Entry<'cluster'>;
export type UserEntry = Entry<'user'>;
export type ExecEntry = z.output<typeof execSchema>;

/** A context's cluster and user, from the files that kubectl would read. Other entries are not looked at. */
export async function readContext(
  name: string,
  kubeconfig?: string,
): Promise<{ cluster: ClusterEntry; user: UserEntry }> {
  const files = await readFiles(kubeconfig);
  const context = find(files, 'context', name);
  return {
    cluster: find(files, 'cluster', context.cluster),
    user: context.user === undefined ? { name: '', folder: context.folder } : find(files, 'user', context.user),
  };
}

export function cannotRead(what: string, path: string, error: unknown): CannotConnect {
  const { code = 'an unknown error' } = error as NodeJS.ErrnoException;
  const reasons: Record<string, string> = {
    ENOENT: 'it does not exist',
    EISDIR: 'it is a folder',
    EACCES: 'permission denied',
  };
  return new CannotConnect(`Cannot read ${what} ${path}: ${reasons[code] ?? code}.`);
}

async function readFiles(explicit?: string): Promise<File[]> {
  const listed = process.env.KUBECONFIG || join(homedir(), '.kube', 'config');
  const paths = explicit === undefined ? listed.split(delimiter).filter(Boolean) : [explicit];
  if (paths.some((path) => /\n|^\s*\{/.test(path))) {
    throw new CannotConnect('--kubeconfig and KUBECONFIG take the path of a kubeconfig, not its content.');
  }
  const files: File[] = [];
  for (const path of paths) {
    const bytes = await readFile(path).catch((error: unknown) => {
      if (explicit === undefined && (error as NodeJS.ErrnoException).code === 'ENOENT') return undefined;
      throw cannotRead('the kubeconfig', path, error);
    });
    if (bytes) files.push(parseFile(path, decodeText(bytes)));
  }
  if (files.length > 0) return files;
  throw new CannotConnect(`There is no kubeconfig at ${paths.join(' or ')}. Name one with --kubeconfig or KUBECONFIG.`);
}

/** The parser's own messages quote the file, so only their code and place are passed on. */
function parseFile(path: string, source: string): File {
  const document = parseDocument(source, { merge: true, uniqueKeys: false, logLevel: 'error' });
  const [error] = document.errors;
  if (error) {
    const problem = error.code.toLowerCase().replaceAll('_', ' ');
    throw new CannotConnect(
      `The kubeconfig ${path} is not valid YAML at line ${error.linePos?.[0].line ?? 1} (${problem}).`,
    );
  }
  let content: unknown;
  try {
    content = document.toJS();
  } catch {
    throw new CannotConnect(`The kubeconfig ${path} is not valid YAML: an alias cannot be resolved.`);
  }
  return { ...checked(fileSchema, content ?? {}, `${path} is not a kubeconfig`), path };
}

function find<S extends Section>(files: File[], section: S, name: string): Entry<S> {
  const all = files.flatMap((file) => (file[`${section}s`] ?? []).map((entry) => ({ entry, path: file.path })));
  const found = all.find(({ entry }) => entry.name === name);
  if (!found) {
    const names = [...new Set(all.map(({ entry }) => JSON.stringify(entry.name)))].sort();
    const known = names.length > 0 ? `The ${section}s are ${names.join(', ')}.` : `It has no ${section}s.`;
    throw new CannotConnect(
      `There is no ${section} ${JSON.stringify(name)} in ${files.map(({ path }) => path).join(' or ')}. ${known}`,
    );
  }
  const problem = `The ${section} ${JSON.stringify(name)} in ${found.path} is not valid`;
  const fields = checked<object>(schemas[section], found.entry[section] ?? {}, problem);
  return { ...fields, name, folder: dirname(resolve(found.path)) } as Entry<S>;
}

function checked<T>(schema: z.ZodType<T>, value: unknown, problem: string): T {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  const issues = result.error.issues.map(({ path, message }) => [path.join('.'), message].filter(Boolean).join(': '));
  throw new CannotConnect(`${problem}: ${issues.join('; ')}.`);
}
