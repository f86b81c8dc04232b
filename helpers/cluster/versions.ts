import semver from 'semver';
import { Refusal } from '../support/exit.js';

export const defaultKubernetesVersion = '1.34.3';
export const oldestKubernetesVersion = '1.22.0';

/** With its registry, since CRI-O refuses a short name that more than one could serve. */
export const defaultWitnessImage =
  'docker.io/library/busybox:1.37.0@sha256:9db7b59979c38555a39def84a31fb98b5296952f9e3afd4f6f11f05b07adfab0';

/** For the CSI driver, which needs `node`, `mount` and `umount`. */
export const defaultCsiImage = 'docker.io/library/node:22-alpine';

/** Multi-architecture digests of kindest/node. */
const nodeDigests: Record<string, string> = {
  '1.37.0': 'a1ed56cfb0e7b93589bdf97c8cd566405a265939e3620fc4f5de89adff580ae5',
  '1.36.4': '099e049362a1526b2db71494e1947aae99bd16290d7c895f2b7ea312e3cbfaed',
  '1.36.1': '3489c7674813ba5d8b1a9977baea8a6e553784dab7b84759d1014dbd78f7ebd5',
  '1.35.8': '07b2536e30b803ed61d1677a79df6115f798ce64c80f9e22f6ed45afd09323c0',
  '1.35.0': '452d707d4862f52530247495d180205e029056831160e22870e37e3f6c1ac31f',
  '1.34.11': '44e222ee2132dab25ff87301682f89eb82c7880ea3a1bf543bfe9708fd08d67d',
  '1.34.3': '08497ee19eace7b4b5348db5c6a1591d7752b164530a36f855cb0f2bdcbadd48',
  '1.33.7': 'd26ef333bdb2cbe9862a0f7c3803ecc7b4303d8cea8e814b481b09949d353040',
  '1.32.11': '5fc52d52a7b9574015299724bd68f183702956aa4a2116ae75a63cb574b35af8',
  '1.32.3': 'b36e76b4ad37b88539ce5e07425f77b29f73a8eaaebf3f1a8bc9c764401d118c',
  '1.31.14': '6f86cf509dbb42767b6e79debc3f2c32e4ee01386f0489b3b2be24b0a55aac2b',
  '1.30.3': 'bf91e1ef2f7d92bb7734b2b896b3dddea98f0496b34d96e37dd5d7df331b7e56',
  '1.25.3': 'f52781bc0d7a19fb6c405c2af83abfeb311f130707a0e219175677e366cc45d1',
  '1.22.17': 'f5b2e5698c6c9d6d0adc419c0deae21a425c07d81bbf3b6a6834042f25d4fba2',
};
export const pinnedVersions = Object.keys(nodeDigests);

export function kindestNode(version: string): string {
  const digest = nodeDigests[version];
  return `kindest/node:v${version}${digest ? `@sha256:${digest}` : ''}`;
}

/** The releases that these node images name in their tags, newest first. */
export function releasesOf(images: string[]): string[] {
  return semver.rsort(images.flatMap((image) => semver.valid(/:v(1\.\d+\.\d+)[^/]*$/.exec(image)?.[1]) ?? []));
}

/** Gives 1.34.3 for "1.34.3" and for "v1.34.3". */
export function parseVersion(typed: string): string {
  const version = semver.valid(/^v?(1\.\d+\.\d+)$/i.exec(typed.trim())?.[1]);
  if (!version) {
    throw new Refusal(
      `--kubernetes-version ${JSON.stringify(typed.slice(0, 60))} is not a Kubernetes release. ` +
        `Give all three numbers, such as ${defaultKubernetesVersion}.`,
    );
  }
  if (semver.lt(version, oldestKubernetesVersion)) {
    throw new Refusal(`Kubernetes ${version} is too old: podlife supports ${oldestKubernetesVersion} and later.`);
  }
  return version;
}

export type Runtime = 'containerd-1' | 'containerd-2';

export const defaultRuntime: Runtime = 'containerd-1';

/** What the private engine's nodes can run. */
export const runtimes: Record<Runtime, { cgroupDriver: string; releases: string; otherwise: string }> = {
  'containerd-1': {
    cgroupDriver: 'cgroupfs',
    releases: '<1.36.0',
    otherwise: '1.35 is the last release that supports containerd 1. Use --runtime containerd-2',
  },
  'containerd-2': {
    cgroupDriver: 'systemd',
    releases: '>=1.23.0',
    otherwise: 'a kubelet before 1.23 speaks only CRI v1alpha2, which containerd 2 dropped. Use --runtime containerd-1',
  },
};

/** Why the runtime cannot serve this release. Nothing if it can. */
export function cannotServe(runtime: Runtime, version: string): string | undefined {
  const { releases, otherwise } = runtimes[runtime];
  return semver.satisfies(version, releases)
    ? undefined
    : `${runtime} cannot serve Kubernetes ${version}: ${otherwise}.`;
}
