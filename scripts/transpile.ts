// Brings dist/ up to date for `npm test`, in under a second. Run through tsx, podlife would take 50 MB more.
import { existsSync, mkdirSync, readFileSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { build } from 'esbuild';

const { outputFiles } = await build({
  entryPoints: ['helpers/**/*.ts', 'suites/**/*.ts', 'scripts/podlife.ts', 'scripts/commands/*.ts'],
  outdir: 'dist',
  outbase: '.',
  format: 'esm',
  write: false,
});

// Another run may be loading them, so only those that differ are written.
for (const { path, text } of outputFiles) {
  if (existsSync(path) && readFileSync(path, 'utf8') === text) continue;
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
}

// The catalogue is read from its folders, so a scenario whose source has gone would still run.
const current = new Set(outputFiles.map(({ path }) => path));
for (const name of readdirSync('dist', { recursive: true, encoding: 'utf8' })) {
  const path = resolve('dist', name);
  if (path.endsWith('.js') && !current.has(path)) rmSync(path);
}
