import { describeEgress, egressOf } from '../config/egress.js';
import type { Application } from '../config/manifests/application.js';
import { checkStorage } from '../fixtures/application/storage.js';
import { tryConfinement } from '../fixtures/confinement/trial.js';
import type { Testbed } from '../fixtures/testbed.js';
import { Refusal, messageOf } from '../support/exit.js';
import { cleanUp } from './clean-up.js';
import type { Job } from './open-cluster.js';
import { unrecordedAttempt } from './preflight.js';
import { lackOfRights } from './rights.js';

/** Refuses, before any of the user's containers starts, unless a copy of their application can do no harm here. */
export async function checkCopy(testbed: Testbed, { objects }: Application, { signal, progress }: Job): Promise<void> {
  // Its checks are then skipped, with that reason.
  if (await lackOfRights(testbed.target.kube, 'podlife-workload')) return;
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
