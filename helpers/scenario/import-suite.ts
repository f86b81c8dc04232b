import { createRequire } from 'node:module';
import { dirname } from 'node:path';
import { pathToFileURL } from 'node:url';

/** Where podlife is not installed beside the file, its import of `podlife` is the podlife that is running. */
export async function importSuite(file: string): Promise<unknown> {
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
