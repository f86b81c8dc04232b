/** When a teardown reads the file in which libcni keeps the result of an ADD. */
import semver from 'semver';
import type { EmptiedResult } from '../history/operations.js';
import { premise, skipUnless } from '../support/premise.js';

/** From this version of CNI a DEL is given that result, and only then does libcni's DelNetworkList read it. */
export const firstVersionToRead = '0.4.0';

/** CRI-O's ocicni also reads the file itself, for the network's configuration. containerd's go-cni does not. */
export function readsResult(runtime: string, cniVersion: string): boolean {
  return runtime.startsWith('cri-o:') || semver.gte(semver.coerce(cniVersion) ?? '0.1.0', firstVersionToRead);
}

/** If the runtime never reads the result file, a pod that goes proves nothing about an emptied one. */
export function needsResultRead({ cniVersions = [], runtime = '' }: EmptiedResult): void {
  premise(
    cniVersions[0],
    'The record does not have the CNI version, on which it depends whether a DEL reads the file.',
    { lasting: true },
  );
  skipUnless(
    cniVersions.some((version) => readsResult(runtime, version)),
    `Needs a network configuration of CNI ${firstVersionToRead} or later. At ${cniVersions[0]} the runtime does not read a pod's result file, so an emptied one tests nothing.`,
  );
}
