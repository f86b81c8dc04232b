import { expect } from 'chai';
import { describe, it } from 'mocha';
import { cleanCluster } from '../../../helpers/run/dead-runs.js';

const down = JSON.stringify({ node: 'worker', restartPolicy: 'on-failure:1' });

/** A cluster on which a run was killed, and whose nodes are all down until they are restored. */
function killedRun(annotations) {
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
    config: { getCurrentContext: () => 'kind-a' },
    list: async (kind) => (kind === 'Namespace' && namespace ? [namespace] : []),
    scan: async () => undefined,
    get: async (_, name) => (name === metadata.name ? namespace : undefined),
    patch: async () => calls.push('journal entry dropped'),
    delete: async () => void (namespace = undefined),
  };
  const node = (name, up = false) => ({
    name,
    driver: {
      power: { restore: async (_, policy) => void ((up = true), calls.push(`${name} restored to ${policy}`)) },
    },
    connect: async () => undefined,
    attempt: async () => (up ? { stdout: '' } : Promise.reject(new Error('it is not running'))),
  });
  const clean = (nodes, dryRun = false) => cleanCluster(kube, nodes, { ownRun: 'fghij', dryRun, limitMs: 5000 });
  return { kube, calls, node, clean, isKept: () => namespace !== undefined };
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
    kube.list = async (kind) =>
      kind === 'Node' ? [{ metadata: { name: 'cp', labels: { 'podlife/cordoned-by': 'abcde' } } }] : list(kind);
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
