// Root hooks that give all of test/cluster one kind cluster: the context in PODLIFE_TEST_CONTEXT, or else a new one.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Context } from 'mocha';
import type { Engine } from '../../helpers/cluster/engine.js';
import { type OwnCluster, createOwnCluster, findEngineOf } from '../../helpers/cluster/own-cluster.js';
import { defaultCsiImage, defaultWitnessImage } from '../../helpers/cluster/versions.js';
import { readResults } from '../../helpers/history/results-file.js';
import type { Kube } from '../../helpers/kube/client.js';
import { connect } from '../../helpers/kube/connect.js';
import { createProgress } from '../../helpers/report/progress.js';
import { temporaryFolder } from './cli.js';

export interface TestCluster {
  kube: Kube;
  context: string;
  /** Absent where KUBECONFIG or the default file has the context. */
  kubeconfig?: string;
  engine: Engine;
  /** A busybox image that the nodes can run. */
  witnessImage: string;
  /** Likewise, a Node.js image. */
  csiImage: string;
}

let cluster: TestCluster | undefined;
let own: OwnCluster | undefined;

export function testCluster(): TestCluster {
  if (!cluster) throw new Error('There is no cluster. Run mocha with --config test/cluster/.mocharc.yml.');
  return cluster;
}

/** A configuration file for the test cluster, and the run folder that it names. */
export function configured(settings) {
  const { context, kubeconfig, witnessImage } = testCluster();
  const folder = temporaryFolder();
  const [config, out] = [join(folder, 'podlife.yaml'), join(folder, 'run')];
  writeFileSync(config, JSON.stringify({ context, kubeconfig, witnessImage, out, ...settings }));
  const verdicts = () => Object.fromEntries(readResults(out).checks.map(({ id, verdict }) => [id, verdict]));
  return { config, out, verdicts };
}

async function existing(context: string): Promise<Omit<TestCluster, 'kube'>> {
  const engine = context.startsWith('kind-') ? await findEngineOf(context.slice('kind-'.length)) : undefined;
  if (!engine) throw new Error(`PODLIFE_TEST_CONTEXT must name a running kind cluster, and ${context} does not.`);
  const { PODLIFE_TEST_IMAGE: witnessImage, PODLIFE_TEST_CSI_IMAGE: csiImage } = process.env;
  return { context, engine, witnessImage: witnessImage || defaultWitnessImage, csiImage: csiImage || defaultCsiImage };
}

export const mochaHooks = {
  async beforeAll(this: Context) {
    this.timeout(20 * 60_000);
    const named = process.env.PODLIFE_TEST_CONTEXT;
    const signal = AbortSignal.timeout(18 * 60_000);
    const { context, kubeconfig, engine, witnessImage, csiImage } = named
      ? await existing(named)
      : (own = await createOwnCluster(
          { witnessImage: process.env.PODLIFE_TEST_IMAGE || undefined },
          { signal, progress: createProgress() },
        ));
    cluster = {
      context,
      kubeconfig,
      engine,
      witnessImage,
      csiImage,
      kube: (await connect({ context, kubeconfig })).kube,
    };
  },

  async afterAll(this: Context) {
    this.timeout(5 * 60_000);
    await own?.destroy();
  },
};
