import { expect } from 'chai';
import { describe, it } from 'mocha';
import { cleanCluster, repairCommand, repairOfNodes } from '../../../helpers/run/dead-runs.js';

const down = JSON.stringify({ node: 'worker', restartPolicy: 'on-failure:1' });

/** A cluster on which a run was killed, and whose nodes are all down until they are restored. */
function killedRun(annotations, pods = []) {
  const calls = [];
  const own = {
    'podlife/seen-at': '2020-01-01T00:00:00Z',
    'podlife/disrupts': 'true',
    'podlife/nodes': 'worker',
    'podlife/driver': 'container',
  };
  const metadata = {
    name: 'podlife-abcde',
    labels: { 'podlife/run': 'abcde' },
    annotations: { ...own, ...annotations },
  };
  let namespace = { kind: 'Namespace', metadata };
  const kube = {
    list: async (kind) => [namespace, ...pods].filter((object) => object?.kind === kind),
    scan: async () => undefined,
    get: async (_, name) => ({ [metadata.name]: namespace, worker: { metadata: { name } } })[name],
    patch: async () => calls.push('journal entry dropped'),
    delete: async (object) => {
      if (object === namespace) namespace = undefined;
      pods = pods.filter((pod) => pod !== object);
    },
  };
  const node = (name, up = false) => ({
    name,
    driver: {
      power: { restore: async (_, policy) => void ((up = true), calls.push(`${name} restored to ${policy}`)) },
    },
    connect: async () => undefined,
    attempt: async () => (up ? { stdout: '' } : Promise.reject(new Error('it is not running'))),
  });
  const invocation = { settings: { context: 'kind-a' } };
  const clean = (nodes, dryRun = false) =>
    cleanCluster(kube, nodes, { ownRun: 'fghij', dryRun, limitMs: 5000, invocation });
  return { kube, pods: () => pods, calls, node, clean, isKept: () => namespace !== undefined };
}

describe('cleaning up after a killed run', () => {
  it('restores the node that the run had down, and leaves alone one that its owner stopped', async () => {
    const { calls, node, clean, isKept } = killedRun({ 'podlife/down-1': down });
    const { failures, notes } = await clean([node('worker'), node('worker2')]);
    expect(calls).to.deep.equal(['worker restored to on-failure:1', 'journal entry dropped']);
    expect({ failures, kept: isKept() }).to.deep.equal({ failures: [], kept: false });
    expect(notes.join()).to.contain('Could not look at worker2');
  });

  it('lifts the cordon of a node that the run changed in no other way', async () => {
    const { kube, clean, isKept } = killedRun({ 'podlife/nodes': '' });
    const [{ list }, patches] = [kube, []];
    kube.list = async (kind, query) =>
      kind === 'Node' && query?.labelSelector?.startsWith('podlife/cordoned-by')
        ? [{ metadata: { name: 'cp', labels: { 'podlife/cordoned-by': 'abcde' } } }]
        : list(kind);
    kube.patch = async ({ metadata }, { spec }) => patches.push([metadata.name, spec]);
    expect((await clean([])).things).to.include('the cordon on cp');
    expect([patches, isKept()]).to.deep.equal([[['cp', { unschedulable: null }]], false]);
  });

  it('starts no node that is not in the journal', async () => {
    const { calls, node, clean } = killedRun({});
    expect((await clean([node('worker'), node('worker2', true)])).failures.join()).to.contain(
      'Could not look at worker:',
    );
    expect(calls).to.deep.equal([]);
  });

  it('changes nothing in a dry run, and lists the shutdown', async () => {
    const { calls, node, clean, isKept } = killedRun({ 'podlife/down-1': down });
    expect((await clean([node('worker')], true)).things.join()).to.contain('the shutdown of worker');
    expect([calls, isKept()]).to.deep.equal([[], true]);
  });

  it('without node access names the command that repairs it, and keeps the journal', async () => {
    const { clean, isKept } = killedRun({ 'podlife/down-1': down });
    expect((await clean([])).failures.join()).to.contain('podlife clean --context kind-a --node-driver container');
    expect(isKept()).to.equal(true);
  });
});

describe("a killed run's namespace", () => {
  const named = /changes on worker\. .* podlife clean --context kind-a --node-driver container$/;
  const withFolder = (script) => ({ name: 'worker', attempt: async () => ({ stdout: 'abcde', code: 1 }), script });

  it('stays, emptied, while a node that it lists has not been looked at', async () => {
    const pod = (name, annotations) => ({
      kind: 'Pod',
      metadata: { name, uid: name, annotations, labels: { 'podlife/run': 'abcde' } },
    });
    const mirror = pod('static', { 'kubernetes.io/config.mirror': 'x' });
    const { clean, isKept, pods } = killedRun({ 'podlife/disrupts': 'false' }, [pod('witness'), mirror]);
    const { things, notes, failures } = await clean([]);
    expect([things, failures, pods(), isKept()]).to.deep.equal([['Pod witness'], [], [mirror], true]);
    expect(notes.join()).to.match(named);
  });

  it('stays while that node cannot be read, and goes once it can', async () => {
    const { clean, node, isKept } = killedRun({});
    expect((await clean([node('worker')])).notes.join()).to.match(named);
    expect(isKept()).to.equal(true);
    expect(await clean([withFolder(async () => '')])).to.deep.include({ notes: [], failures: [] });
    expect(isKept()).to.equal(false);
  });

  it('stays if a change cannot be undone', async () => {
    const { clean, isKept } = killedRun({});
    const script = async (_, [, mode]) => (mode === 'list' ? 'a change' : Promise.reject(new Error('read-only')));
    const { notes, failures } = await clean([withFolder(script)]);
    expect([failures, isKept()]).to.deep.equal([['read-only'], true]);
    expect(notes.join()).to.match(named);
  });

  it('does not stay for a node that has left the cluster', async () => {
    const { clean, isKept } = killedRun({ 'podlife/nodes': 'scaled-away' });
    expect([(await clean([])).notes, isKept()]).to.deep.equal([[], false]);
  });
});

describe('the repair command', () => {
  it('reaches the cluster as the user did, with the driver of the dead run', () => {
    const settings = { context: 'a', kubeconfig: 'my files/config', nodeDriver: 'none', witnessImage: 'box' };
    expect(repairCommand({ settings, configFile: 'p.yaml' }, 'pod')).to.equal(
      "podlife clean --context a --kubeconfig 'my files/config' --config p.yaml --node-driver pod --witness-image box",
    );
  });

  it("has the user's driver only if no dead run changed a node", async () => {
    const invocation = { settings: { context: 'a', nodeDriver: 'ssh' } };
    expect(await repairOfNodes(killedRun({}).kube, invocation)).to.match(/--node-driver container$/);
    expect(await repairOfNodes(killedRun({ 'podlife/nodes': '' }).kube, invocation)).to.match(/--node-driver ssh$/);
  });

  it("is not narrowed by the configuration file's selector", () =>
    expect(repairCommand({ settings: { context: 'a', nodes: 'pool=x' }, configFile: 'p.yaml' })).to.equal(
      'podlife clean --context a --config p.yaml --nodes kubernetes.io/hostname',
    ));
});
