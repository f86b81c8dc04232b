import semver from 'semver';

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
