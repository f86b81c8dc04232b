import { homedir } from 'node:os';
import { dirname, resolve } from 'node:path';
import { Refusal } from '../support/exit.js';
import { asTyped } from './as-typed.js';
import { type ConfigFile, parseConfigFile, readConfigFile } from './config-file.js';
import { type Path, isMapping } from './json-schema.js';
import { type Mistake, contradictions, schemaMistakes } from './mistakes.js';
import { type Settings, settingsSchema } from './schema.js';

const localPaths = ['kindConfig', 'kubeconfig', 'suite', 'workload', 'out', 'summary', 'baseline'];
/** Stands for the name of a context, in reports. */
const inClusterContext = 'in-cluster';
const mostMistakesShown = 50;

/**
 * The typed flags over the configuration file over the defaults. The file is `flags.config`, or else PODLIFE_CONFIG.
 * Flags that are not settings, such as `--json`, are their command's business.
 */
export function loadSettings(flags: Record<string, unknown>): Settings {
  const fileName = typeof flags.config === 'string' ? flags.config : process.env.PODLIFE_CONFIG || undefined;
  const file = fileName === undefined ? parseConfigFile('') : readConfigFile(expandHome(fileName));
  const fromFile = asTyped(file.values);
  const typed = Object.entries(flags).filter(([key, value]) => key in settingsSchema.shape && value !== undefined);
  const fromFlags = asTyped(Object.fromEntries(typed)) as Record<string, unknown>;
  const merged = {
    ...(isMapping(fromFile)
      ? withPaths(fromFile, (path) => resolve(dirname(expandHome(fileName ?? '')), expandHome(path)))
      : {}),
    ...withPaths(fromFlags, expandHome),
  };

  const isFlag = (key: PropertyKey = ''): boolean => key in fromFlags;
  const nameOf = (key: string): string =>
    isFlag(key) ? flagName(key) : `${key} (${fileName ?? ''}:${file.lineOf([key])})`;
  const clashes = file.understood ? contradictions(merged, nameOf) : [];
  const inFile = [...schemaMistakes(fromFile), ...clashes.filter(({ path }) => !isFlag(path[0]))];
  const inFlags = [...schemaMistakes(fromFlags), ...clashes.filter(({ path }) => isFlag(path[0]))];
  const lines = [
    ...fileLines(fileName ?? '', file, inFile),
    ...inFlags.map(({ path, message }) => `${flagName(String(path[0]))}: ${message}`),
  ];
  if (lines.length > 0) throw new Refusal(summarise(lines));
  const settings = settingsSchema.parse(merged);
  const isArchive = (image: string): boolean => /\.(tar|tgz|gz)$/.test(image);
  const base = isFlag('load') ? '.' : dirname(expandHome(fileName ?? ''));
  const load = settings.load.map((image) => (isArchive(image) ? resolve(base, expandHome(image)) : image));
  return { ...settings, load, ...(settings.inCluster && { context: inClusterContext }) };
}

export function shardNumbers({ shard }: Settings): { index: number; total: number } | undefined {
  const [index, total] = shard?.split('/').map(Number) ?? [];
  return index && total ? { index, total } : undefined;
}

function fileLines(fileName: string, file: ConfigFile, mistakes: Mistake[]): string[] {
  const located = mistakes.map(({ path, message }) => ({
    line: file.lineOf(path),
    message: `${keyName(path)}: ${message}`,
  }));
  return [...file.mistakes, ...located]
    .sort((a, b) => a.line - b.line)
    .map(({ line, message }) => `${fileName}:${line}: ${message}`);
}

function summarise(mistakes: string[]): string {
  const lines = mistakes.slice(0, mostMistakesShown).map((line) => line.replace(/\p{Cc}/gu, '\uFFFD'));
  if (mistakes.length === 1) return lines.join('');
  if (mistakes.length > lines.length) lines.push(`and ${mistakes.length - lines.length} more.`);
  return [`The settings have ${mistakes.length} mistakes:`, ...lines].join('\n  ');
}

export function flagName(key: string): string {
  return `--${key.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;
}

function keyName(path: Path): string {
  const steps = path.map((step) => (typeof step === 'number' ? `[${step}]` : `.${String(step).slice(0, 64)}`));
  return steps.join('').replace(/^\./, '') || 'the file';
}

function withPaths(values: Record<string, unknown>, place: (path: string) => string): Record<string, unknown> {
  const one = (value: unknown): unknown => (typeof value === 'string' && value !== '-' ? place(value) : value);
  const all = (value: unknown): unknown => (Array.isArray(value) ? value.map(one) : one(value));
  return Object.fromEntries(
    Object.entries(values).map(([key, value]) => [key, localPaths.includes(key) ? all(value) : value]),
  );
}

function expandHome(path: string): string {
  return path.replace(/^~(?=$|[/\\])/, () => homedir());
}
