import { expect } from 'chai';
import { after, before, describe, it } from 'mocha';
import { answer, explain, toJson } from '../../helpers/diagnose/explain.js';
import { ref } from '../../helpers/kube/objects.js';
import { testCluster } from '../support/test-cluster.js';
import { type Bench, openBench, sideBySide } from './why/asking.js';
import { drainCases } from './why/drain.js';
import { type Fixtures, openFixtures } from './why/fixtures.js';
import { deadConversion, refusalCases } from './why/refusals.js';
import { stopCases } from './why/stops.js';
import { teardownCases } from './why/teardown.js';
import { unwellCases } from './why/unwell.js';
import { workloadCases } from './why/workloads.js';

describe('why, on a real cluster', () => {
  let fixtures: Fixtures;
  let bench: Bench;

  before(async () => {
    fixtures = await openFixtures(testCluster());
    bench = await openBench(fixtures);
  });

  sideBySide(
    { ...teardownCases, ...stopCases, ...refusalCases, ...workloadCases, ...unwellCases, ...drainCases },
    () => bench,
  );

  after(() => fixtures?.close());

  // These touch the whole cluster, so they come last and are brief.
  it('names a conversion webhook that is gone, and then the finalizer that it stood before', () =>
    deadConversion(bench));

  it('names an unavailable APIService', async () => {
    const namespace = ref('Namespace', await fixtures.namespace('api'));
    const group = `${fixtures.id}.podlife.invalid`;
    const service = { namespace: bench.shared, name: 'absent' };
    const apiService = await fixtures.create({
      apiVersion: 'apiregistration.k8s.io/v1',
      kind: 'APIService',
      metadata: { name: `v1.${group}` },
      spec: {
        group,
        version: 'v1',
        service,
        groupPriorityMinimum: 100,
        versionPriority: 100,
        insecureSkipTLSVerify: true,
      },
    });
    try {
      await fixtures.kube.delete(namespace);
      await fixtures.until(namespace, 'to stick', (now) => JSON.stringify(now).includes('DiscoveryFailed'));
      expect(await bench.named(namespace, 'api-service')).to.include(`APIService v1.${group} is unavailable`);
    } finally {
      await fixtures.kube.delete(apiService);
    }
  });

  // The node is registered as the node controller leaves a silent one. A real one takes most of a minute to be missed.
  it('names a node that is down, and makes one entry of it and its pods', async () => {
    const conditions = [{ type: 'Ready', status: 'Unknown', message: 'Kubelet stopped posting node status.' }];
    const node = await fixtures.create({
      ...ref('Node', fixtures.id),
      spec: { unschedulable: true },
      status: { conditions },
    });
    const pod = await fixtures.pod(bench.shared, 'stranded', { spec: { nodeName: fixtures.id } });
    try {
      await fixtures.kube.delete(pod);
      expect(await bench.named(pod, 'node-down')).to.include(`node ${fixtures.id} has been down`);
      const { entries } = toJson(await answer(bench.withoutNode, { about: 'cluster' }, { limitMs: 30_000 }));
      const own = entries.filter(({ objects }) => objects.some(({ name }) => name === 'stranded'));
      expect(own.map(({ cause }) => cause)).to.deep.equal(['node-down']);
      expect(own[0].objects).to.deep.include({ kind: 'Node', name: fixtures.id, namespace: null });
    } finally {
      await fixtures.kube.delete(pod, { gracePeriodSeconds: 0 });
      await fixtures.kube.delete(node);
    }
  });

  it('says that an object does not exist', async () => {
    expect(await explain(fixtures.sources, ref('Pod', 'absent', bench.shared))).to.include({
      found: false,
      healthy: false,
    });
    const drain = await answer(bench.withoutNode, { about: 'drain', node: 'absent' });
    expect(drain.found).to.equal(false);
    expect(drain.finding.says).to.include('Node absent does not exist').and.include(fixtures.node.name);
  });
});
