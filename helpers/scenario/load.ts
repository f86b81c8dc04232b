import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { Refusal, messageOf } from '../support/exit.js';
import type { Scenario } from './scenario.js';
import { idsOf } from './select.js';

/** The catalogue, and after it the scenarios that the user's own files export. */
export async function withSuites(catalogue: Scenario[], files: string[]): Promise<Scenario[]> {
  const scenarios = [...catalogue];
  for (const file of files) scenarios.push(...(await loadSuite(file)));
  const repeated = (names: string[]): string | undefined => names.find((name, index) => names.indexOf(name) !== index);
  const id = repeated(idsOf(scenarios));
  if (id) throw new Refusal(`Two checks have the id ${id}.`);
  const title = repeated(scenarios.map((scenario) => scenario.id));
  if (title) throw new Refusal(`Two scenarios of one area have the same title: ${title}.`);
  return scenarios;
}

async function loadSuite(file: string): Promise<Scenario[]> {
  if (!existsSync(file)) throw new Refusal(`The suite ${file} does not exist.`);
  const exports = (await importSuite(resolve(file)).catch((error: unknown) => {
    throw new Refusal(`Cannot load the suite ${file}: ${messageOf(error)}`);
  })) as object;
  const scenarios = [...new Set(scenariosIn(exports))];
  if (scenarios.length === 0)
    throw new Refusal(`The suite ${file} exports no scenario. Use: export default scenario(…).check(…)`);
  const bare = scenarios.find(({ checks }) => checks.length === 0);
  if (bare) throw new Refusal(`The scenario "${bare.title}" in ${file} has no check.`);
  return scenarios;
}

/** A module's exports, a list among them, or the exports of a CommonJS module under its `default`. */
function scenariosIn(value: unknown, depth = 3): Scenario[] {
  if (typeof value !== 'object' || value === null) return [];
  if ('act' in value && 'checks' in value) return [value as Scenario];
  return depth > 0 ? Object.values(value).flatMap((inner) => scenariosIn(inner, depth - 1)) : [];
}

/** Where podlife is not installed beside the file, its import of `podlife` is the podlife that is running. */
async function importSuite(file: string): Promise<unknown> {
  const url = pathToFileURL(file).href;
  if (findsPodlife(file)) return (await import('tsx/esm/api')).tsImport(url, import.meta.url);

  const { build } = await import('esbuild');
  const own = import.meta.resolve('./index.js');
  const { outputFiles } = await build({
    entryPoints: [file],
    bundle: true,
    format: 'esm',
    platform: 'node',
    write: false,
    logLevel: 'silent',
    alias: { podlife: own },
    external: [own],
    define: { 'import.meta.url': JSON.stringify(url), 'import.meta.dirname': JSON.stringify(dirname(file)) },
    banner: { js: `const require = process.getBuiltinModule('module').createRequire(${JSON.stringify(url)});` },
    footer: { js: `//# sourceURL=${url}` },
  });
  return import(`data:text/javascript,${encodeURIComponent(outputFiles.map(({ text }) => text).join(''))}`);
}

function findsPodlife(file: string): boolean {
  try {
    return Boolean(createRequire(file).resolve('podlife'));
  } catch {
    return false;
  }
}
