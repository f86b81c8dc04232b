/** Operations on podlife's CSI driver. Each attempt has its own, which logs the kubelet's calls and can make them fail. */
import { hasStatus } from '../kube/api-error.js';
import { modelOf } from '../model/model.js';
import { DriverInstallation, type DriverPlan, writeFaults } from './csi-driver.js';
import type { Context, Kinds } from './kind.js';

export const csiOperations: Kinds<'start-csi' | 'fail-csi'> = {
  'start-csi': {
    async unavailable({ node }, context, plan) {
      try {
        await (await installation(node, context, plan)).tryPod();
        return undefined;
      } catch (error) {
        if (!hasStatus(error, 400, 403, 422)) throw error;
        return `Needs podlife's CSI driver, whose privileged pod the API refuses: ${error.message}`;
      }
    },
    async apply({ node }, context, plan) {
      const driver = await installation(node, context, plan);
      const wait = { limitMs: 2 * context.history.budgetMs('removal'), signal: context.signal };
      context.undoWith('last', async () => {
        // It could never go without its driver, which is then left to the end of the run.
        const stuck = modelOf(context.history).apiPods.find((pod) => !pod.gone && pod.hasSpec && pod.spec.claims);
        if (stuck) throw new Error(`The CSI driver stays, since ${stuck.lane} has not gone.`);
        await driver.remove(wait);
      });
      await driver.install();
      return {};
    },
  },

  'fail-csi': {
    async apply({ node, driver, faults }, { hosts, undoWith }) {
      const host = await hosts.open(node);
      if (faults.down ?? faults.calls?.length) undoWith('first', () => writeFaults(host, driver, {}));
      await writeFaults(host, driver, faults);
      return {};
    },
  },
};

async function installation(node: string, { target, hosts }: Context, plan: DriverPlan): Promise<DriverInstallation> {
  return new DriverInstallation(target.kube, await hosts.open(node), plan);
}
