import { fileURLToPath } from 'node:url';
import pLimit from 'p-limit';
import pMemoize from 'p-memoize';

/** Each build ends by stopping esbuild's process. */
const oneAtATime = pLimit(1);

/** A TypeScript program under `manifests/`, as one script for a stock Node.js image. */
export const bundled = pMemoize((path: string): Promise<string> =>
  oneAtATime(async () => {
    const { build, stop } = await import('esbuild');
    const { outputFiles } = await build({
      entryPoints: [fileURLToPath(import.meta.resolve(`#manifests/${path}`))],
      bundle: true,
      minify: true,
      platform: 'node',
      target: 'node18',
      write: false,
    }).finally(stop);
    return outputFiles.map(({ text }) => text).join('');
  }),
);
