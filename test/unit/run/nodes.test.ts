import { expect } from 'chai';
import { describe, it } from 'mocha';
import { settingsSchema } from '../../../helpers/config/schema.js';
import { allowedDisruptions, chooseNodes, describePassedOver, isKind } from '../../../helpers/run/nodes.js';
import { ownerAnnotations, runIsAlive } from '../../../helpers/run/ownership.js';
import { againFlags } from '../../../helpers/run/run-header.js';

const settings = (values = {}) => settingsSchema.parse(values);
const node = (name, { labels = {}, ready = 'True', ...spec } = {}) => ({
  metadata: { name, labels },
  spec,
  status: { conditions: [{ type: 'Ready', status: ready }] },
});
const controlPlane = node('cp', {
  labels: { 'node-role.kubernetes.io/control-plane': '' },
  taints: [{ key: 'node-role.kubernetes.io/control-plane', effect: 'NoSchedule' }],
});
const choose = (nodes, values, kind = false) => chooseNodes(nodes, nodes, settings(values), kind);

describe('what may be disrupted', () => {
  it('is nothing unless asked', () => expect(allowedDisruptions(settings(), true)).to.deep.equal([]));

  it('is everything for the bare flag on kind', () =>
    expect(allowedDisruptions(settings({ allowDisruption: true }), true)).to.include('control-plane'));

  it('leaves out the control plane elsewhere, and insists on --nodes', () => {
    expect(allowedDisruptions(settings({ allowDisruption: true, nodes: 'a=b' }), false)).to.deep.equal([
      'files',
      'cordon',
      'restart',
      'reboot',
    ]);
    expect(() => allowedDisruptions(settings({ allowDisruption: ['files'] }), false)).to.throw('--nodes');
  });

  it('does not take a cluster for kind by its name alone', () => {
    expect(isKind('kind-of-prod', [node('a', { providerID: 'aws:///i-1' })])).to.equal(false);
    expect(isKind('kind-a', [node('a', { providerID: 'kind://docker/a/a' })])).to.equal(true);
  });
});

describe('the choice of nodes', () => {
  it('uses the control plane as the other node of a single worker', () => {
    expect(choose([controlPlane, node('w')])).to.deep.equal({ workers: ['w'], controlPlanes: ['cp'], bystander: 'cp' });
  });

  it('uses a lone control plane as the worker', () =>
    expect(choose([controlPlane])).to.deep.include({ workers: ['cp'], bystander: undefined }));

  it('takes a few workers of a large cluster, and a spare one as the other node', () => {
    expect(choose([controlPlane, ...'abcde'.split('').map((name) => node(name))])).to.deep.include({
      workers: ['a', 'b', 'c'],
      bystander: 'd',
    });
  });

  it('says why each node will not do', () => {
    const tainted = node('gpu', { taints: [{ key: 'gpu', effect: 'NoSchedule' }] });
    const nodes = [controlPlane, node('down', { ready: 'Unknown' }), node('shut', { unschedulable: true }), tainted];
    expect(() => choose(nodes)).to.throw(/down is not Ready[^]*shut is cordoned[^]*gpu has the taint gpu/);
    expect(choose(nodes, { pods: { tolerations: [{ key: 'gpu', operator: 'Exists' }] } }).workers).to.deep.equal([
      'gpu',
    ]);
  });
});

describe('the nodes that are passed over', () => {
  const line = (nodes) => describePassedOver(nodes, choose(nodes), settings());

  it('are named with the reason, a control plane that is down too', () => {
    const down = node('cp2', { labels: controlPlane.metadata.labels, ready: 'False' });
    expect(line([controlPlane, down, node('w'), node('shut', { unschedulable: true })])).to.equal(
      'Nodes passed over: cp2 (is not Ready), shut (is cordoned).',
    );
  });

  it('are counted in a large cluster', () => {
    const many = (prefix, spec?) => Array.from({ length: 10 }, (_, index) => node(`${prefix}${index}`, spec));
    expect(line([...many('w'), ...many('shut', { unschedulable: true })])).to.match(
      /shut7 \(is cordoned\), 2 more that cannot take the pods, 7 beyond the 3 workers/,
    );
  });

  it('get no line if there are none', () => expect(line([controlPlane, node('w')])).to.equal(undefined));
});

describe('a cluster with no usable worker', () => {
  const repair = 'podlife clean --context a --node-driver ssh';
  const refusal = (worker) => () => chooseNodes([worker], [worker], settings(), false, repair);

  it('gets the whole repair command for a node that is down, or that podlife cordoned', () => {
    expect(refusal(node('w', { ready: 'Unknown' }))).to.throw(repair);
    expect(refusal(node('w', { unschedulable: true, labels: { 'podlife/cordoned-by': 'abcde' } }))).to.throw(
      new RegExp(`w is cordoned by podlife's run abcde\n.*${repair}$`),
    );
  });

  it("gets none for someone else's cordon, or on podlife's own cluster", () => {
    expect(refusal(node('w', { unschedulable: true }))).to.throw(/w is cordoned$/);
    expect(() => choose([node('w', { ready: 'Unknown' })])).to.throw(/w is not Ready$/);
  });
});

describe('the owner of a run', () => {
  const namespace = (changes) => ({ metadata: { annotations: { ...ownerAnnotations(), ...changes } } });

  it('on this machine is alive for as long as its process is', () => {
    expect(runIsAlive(namespace({}))).to.equal(true);
    expect(runIsAlive(namespace({ 'podlife/started': 'an earlier process with this id' }))).to.equal(false);
  });

  it('elsewhere is alive until its claim expires', () => {
    expect(runIsAlive(namespace({ 'podlife/host': 'elsewhere' }))).to.equal(true);
    expect(runIsAlive(namespace({ 'podlife/host': 'elsewhere' }), Date.now() + 3_600_000)).to.equal(false);
    expect(runIsAlive(undefined)).to.equal(false);
  });
});

describe('the Again line', () => {
  it('repeats the release and the seed', () =>
    expect(againFlags(settings(), 7)).to.deep.equal(['--kubernetes-version', '1.34.3', '--seed', '7']));

  it('repeats the image or the context in place of a release, and no credential', () => {
    expect(againFlags(settings({ image: 'n:1', setup: 'install token=abc123' }), 7).join(' ')).to.equal(
      '--image n:1 --setup install token=[redacted] --seed 7',
    );
    expect(againFlags(settings({ context: 'x', allowDisruption: ['files', 'reboot'] }), 7).join(' ')).to.equal(
      '--context x --allow-disruption files,reboot --seed 7',
    );
  });
});
