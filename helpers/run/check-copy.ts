import { describeEgress, egressOf } from '../config/egress.js';
import type { Application } from '../config/manifests/application.js';
import { type Missing, refuseMissing } from '../config/manifests/missing.js';
import { checkStorage } from '../fixtures/application/storage.js';
import { tryConfinement } from '../fixtures/confinement/trial.js';
import type { Testbed } from '../fixtures/testbed.js';
import { hasStatus, isTransient } from '../kube/api-error.js';
import type { Kube } from '../kube/client.js';
import { Refusal, messageOf } from '../support/exit.js';
import { cleanUp } from './clean-up.js';
import type { Job } from './open-cluster.js';
import { unrecordedAttempt } from './preflight.js';
import { lackOfRights } from './rights.js';

/** Refuses, before any of the user's containers starts, unless a copy of their application can do no harm here. */
export async function checkCopy(testbed: Testbed, application: Application, { signal, progress }: Job): Promise<void> {
  const { objects, missing } = application;
  // Its checks are then skipped, with that reason.
  if (await lackOfRights(testbed.target.kube, 'podlife-workload')) return;
  const lacking = await Promise.all(missing.map((each) => clusterLacks(testbed.target.kube, each)));
  refuseMissing(missing.filter((_, index) => lacking[index]));
  await checkStorage(testbed, objects);
  const egress = egressOf(testbed.settings);
  if (egress.all) return;
  const ended = new AbortController();
  const attempt = unrecordedAttempt(testbed, 'confinement', AbortSignal.any([signal, ended.signal]));
  try {
    const { means } = await progress.step('Checking that a copy can be confined', () => tryConfinement(attempt));
    const how = means === 'network-policy' ? 'A NetworkPolicy' : 'A firewall in each of its pods';
    progress.say(`${how} lets the copy reach ${describeEgress(egress)}.`);
  } catch (error) {
    signal.throwIfAborted();
    if (error instanceof Refusal) throw error;
    throw new Refusal(
      `podlife cannot prove that a copy is confined, so it has started none of your containers. ${messageOf(error)}\nTo let the copy reach all that the cluster does, add --allow-egress all.`,
    );
  } finally {
    ended.abort();
    void cleanUp(attempt).then(() => attempt.observer.close());
  }
}

const classGroups: Record<string, string | undefined> = {
  PriorityClass: 'scheduling.k8s.io/v1',
  RuntimeClass: 'node.k8s.io/v1',
};

/** False where podlife may not look. */
async function clusterLacks(kube: Kube, { kind, name, usedBy: [user] }: Missing): Promise<boolean> {
  if (kind === 'CustomResourceDefinition' && user)
    return kube.collectionPath(user.apiVersion, user.kind).then(
      () => false,
      (error: unknown) => !isTransient(error) && !hasStatus(error, 403),
    );
  const apiVersion = classGroups[kind];
  if (!apiVersion) return false;
  return kube.read({ apiVersion, kind, metadata: { name } }).then(
    (found) => !found,
    () => false,
  );
}
