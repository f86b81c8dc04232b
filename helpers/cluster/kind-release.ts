import { createHash } from 'node:crypto';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import semver from 'semver';
import { Refusal, messageOf } from '../history/exit.js';
import type { Download } from './cache.js';
import { attempt, findProgram } from './command.js';
import { fetchBytes } from './fetch-bytes.js';

export const kindVersion = '0.31.0';
/** Earlier releases do not give nodes the private cgroup namespace that today's node images expect. */
const oldestKind = '0.20.0';

const checksums: Record<string, string> = {
  'linux-amd64': 'eb244cbafcc157dff60cf68693c14c9a75c4e6e6fedaf9cd71c58117cb93e3fa',
  'linux-arm64': '8e1014e87c34901cc422a1445866835d1e666f2a61301c27e722bdeab5a1f7e4',
  'darwin-amd64': 'a8b3cf77b2ad77aec5bf710d1a2589d9117576132af812885cad41e9dede4d4e',
  'darwin-arm64': '88bf554fe9da6311c9f8c2d082613c002911a476f6b5090e9420b35d84e70c5c',
};
const installIt = `Install kind ${oldestKind} or later on the PATH, and podlife will use that.`;

/** The user's kind, if it is recent enough. */
export async function findUsersKind(signal?: AbortSignal): Promise<{ path: string; version: string } | undefined> {
  const path = findProgram('kind');
  if (!path) return undefined;
  const version = semver.coerce((await attempt(path, ['version'], { seconds: 20, signal })).stdout)?.version;
  return version && semver.gte(version, oldestKind) ? { path, version } : undefined;
}

export function pinnedKind(platform: string = process.platform, arch: string = process.arch): Download {
  const target = `${platform}-${arch === 'x64' ? 'amd64' : arch}`;
  const sha256 = checksums[target];
  if (!sha256) throw new Refusal(`podlife has no pinned kind for ${target}. ${installIt}`);
  return kindFrom(`https://github.com/kubernetes-sigs/kind/releases/download/v${kindVersion}/kind-${target}`, sha256);
}

export function kindFrom(url: string, sha256: string): Download {
  return {
    name: 'kind',
    recipe: sha256,
    async fetch(into, _scratch, { signal }) {
      let bytes: Uint8Array;
      try {
        bytes = await fetchBytes(url, AbortSignal.any([signal, AbortSignal.timeout(300_000)]));
      } catch (error) {
        signal.throwIfAborted();
        throw new Refusal(`Cannot download ${url}: ${messageOf(error).replace(/\.$/, '')}. ${installIt}`);
      }
      const actual = createHash('sha256').update(bytes).digest('hex');
      if (actual !== sha256) {
        throw new Refusal(`${url} has the checksum ${actual}, not ${sha256}, so it was not kept. ${installIt}`);
      }
      await writeFile(join(into, 'kind'), bytes, { mode: 0o755 });
    },
  };
}
