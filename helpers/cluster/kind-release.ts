import { createHash } from 'node:crypto';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import semver from 'semver';
import { Refusal, messageOf } from '../support/exit.js';
import type { Download } from './cache.js';
import { attempt, findProgram } from './command.js';
import { fetchBytes } from './fetch-bytes.js';

/** Earlier releases do not give nodes the private cgroup namespace that today's node images expect. */
const oldestKind = '0.20.0';

/** Of kind's downloads, by its release. */
const checksums: Record<string, Record<string, string>> = {
  '0.31.0': {
    'linux-amd64': 'eb244cbafcc157dff60cf68693c14c9a75c4e6e6fedaf9cd71c58117cb93e3fa',
    'linux-arm64': '8e1014e87c34901cc422a1445866835d1e666f2a61301c27e722bdeab5a1f7e4',
    'darwin-amd64': 'a8b3cf77b2ad77aec5bf710d1a2589d9117576132af812885cad41e9dede4d4e',
    'darwin-arm64': '88bf554fe9da6311c9f8c2d082613c002911a476f6b5090e9420b35d84e70c5c',
  },
  '0.32.0': {
    'linux-amd64': '50030de23cf40a18505f20426f6a8506bedf13c6e509244bd1fa9463721b0f54',
    'linux-arm64': 'b92cd615e97585de8ddade28ed5cd7feb4248d717c233eea5b03c37298900f5d',
    'darwin-amd64': '295ac6d0d634c9819c9907df45e3017d1f13166bd13c3404c45e79f7faa47498',
    'darwin-arm64': 'dca67911095a110c2b5c36e26df6cac860c602033e456c0db47be498cdef1ebb',
  },
  '0.33.0': {
    'linux-amd64': 'aee6151561422756b764a4ae28e7f44cda5af5a9eead3cc9985112b1de8d8e0d',
    'linux-arm64': '20022bee6cfcd5086cb7234d218e3454e6090022f2a8f55d1fa7fcf42c3867a2',
    'darwin-amd64': '5a99f26f57246dc9319dd294803313197a0f34d33c525b3ea8b655db5916ece0',
    'darwin-arm64': '0c8c7dbe5e23594a198b786c4bc13dacc101fa6196b0cb0b23a1ca44e61f4b4f',
  },
};

/** The kindest/node images whose containerd is 2.3 or later. `kind load` reads its configuration only from 0.32. */
const withContainerd23 = '~1.33.12 || ~1.34.8 || ~1.35.5 || >=1.36.0';
/** Those that were published with kind 0.33, or since. */
const sinceKind33 = '~1.34.11 || ~1.35.8 || >=1.36.4';

/** For a node that podlife builds. Before 0.32 kind writes only kubeadm's v1beta3, which 1.37 has dropped. */
export function kindForPrivateNode(release: string): string {
  return semver.gte(release, '1.36.0') ? '0.32.0' : '0.31.0';
}

export interface KindChoice {
  version: string;
  /** The path of the user's own kind. Without it, the pinned kind is downloaded. */
  path?: string;
  /** Why the user's own is not used. */
  passedOver?: string;
}

export async function findUsersKind(signal?: AbortSignal): Promise<{ path: string; version: string } | undefined> {
  const path = findProgram('kind');
  if (!path) return undefined;
  const version = semver.coerce((await attempt(path, ['version'], { seconds: 20, signal })).stdout)?.version;
  return version ? { path, version } : undefined;
}

/** For node images of these releases: the user's kind if it serves them all, else the one that they were published with. */
export function chooseKind(releases: string[], users?: { path: string; version: string }): KindChoice {
  const firstIn = (range: string): string | undefined => releases.find((release) => semver.satisfies(release, range));
  const demanding = firstIn(withContainerd23);
  const needed = demanding ? '0.32.0' : oldestKind;
  if (users && semver.gte(users.version, needed)) return users;
  const needer = demanding ? `the node image of ${demanding}` : 'podlife';
  const passedOver = users && `Your kind ${users.version} is not used, since ${needer} needs ${needed} or later.`;
  if (firstIn(sinceKind33)) return { version: '0.33.0', passedOver };
  return { version: demanding ? '0.32.0' : '0.31.0', passedOver };
}

function adviceToInstall(version: string): string {
  return `Install kind ${version} or later on the PATH, and podlife will use that.`;
}

export function pinnedKind(
  version: string,
  platform: string = process.platform,
  arch: string = process.arch,
): Download {
  const target = `${platform}-${arch === 'x64' ? 'amd64' : arch}`;
  const sha256 = checksums[version]?.[target];
  if (!sha256) throw new Refusal(`podlife has no pinned kind for ${target}. ${adviceToInstall(version)}`);
  const url = `https://github.com/kubernetes-sigs/kind/releases/download/v${version}/kind-${target}`;
  return kindFrom(url, sha256, version);
}

export function kindFrom(url: string, sha256: string, version: string): Download {
  const installIt = adviceToInstall(version);
  return {
    // Each version has its own name, or runs of two releases would drop each other's kind from the cache.
    name: `kind-${version}`,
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
