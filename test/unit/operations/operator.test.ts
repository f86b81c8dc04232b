import { expect } from 'chai';
import { afterEach, describe, it } from 'mocha';
import { Recorder } from '../../../helpers/history/recorder.js';
import { holdFinalizer } from '../../../helpers/kube/objects.js';
import { Operator } from '../../../helpers/operations/operator.js';
import { failureOf } from '../../support/failure.js';
import { mockApi } from '../../support/mock-api.js';
import { until } from '../node/local-node.js';

const onPod = { kind: 'Pod', name: 'p', namespace: 'n' };
const manifest = (path) => ({ op: 'write-manifest', node: 'w', path, pod: 'p', version: '1' });

describe('the operator', () => {
  let api, ended, history, lines, undone, stuck;
  afterEach(() => api.close());

  async function operating({ handle = ({ reply }) => reply(200), declared = [], allowed = [] } = {}) {
    api = await mockApi(handle);
    [ended, lines, undone, stuck] = [new AbortController(), [], [], false];
    const recorder = new Recorder({ formatVersion: 2, prefix: '', at: 0 }, (line) => lines.push(line));
    history = recorder.history;
    const journal = async (what) => ({
      undo: async () => {
        if (stuck) throw new Error('The node is down.');
        undone.push(what.split(' ').at(-1));
      },
    });
    const host = { access: { writeFile: async () => undefined }, scratch: { journal }, layout: {} };
    const hosts = { driver: {}, open: async () => host, inspect: async () => host };
    return new Operator({ target: { kube: api.kube, allowed }, hosts }, declared, recorder, ended.signal);
  }

  async function cleanUp(operator) {
    const { first, last } = await operator.cleanUpSteps();
    for (const step of [...first, ...last]) await step();
  }

  it('records an operation as it is sent, and again when it is done', async () => {
    const operator = await operating({ handle: () => undefined });
    const deleting = operator.perform({ op: 'delete', ...onPod, graceSeconds: 5 });
    await until('the request', () => api.calls.length === 1);
    expect(history.entries.map(({ type }) => type)).to.deep.equal(['sent']);
    expect(history.operations()[0]).to.include({ op: 'delete', graceSeconds: 5, outcome: 'unknown' });
    api.calls[0].reply(200, { metadata: { deletionGracePeriodSeconds: 3 } });
    await deleting;
    expect(history.entries.map(({ type }) => type)).to.deep.equal(['sent', 'answered']);
    expect(history.operations()[0]).to.deep.include({ outcome: 'done', answer: { graceSeconds: 3 } });
  });

  const denial = { message: 'denied', details: { causes: [{ reason: 'NamespaceTerminating' }] } };
  const failures = [
    ['a denial', ({ reply }) => reply(403, denial), { outcome: 'refused', causes: ['NamespaceTerminating'] }],
    ['a disruption budget', ({ reply }) => reply(429, { message: 'the disruption budget' }), { outcome: 'refused' }],
    ["a server's error", ({ reply }) => reply(500), { outcome: 'unknown' }],
    ['a connection that drops', ({ socket }) => socket.destroy(), { outcome: 'unknown' }],
  ];
  for (const [what, handle, recorded] of failures) {
    it(`records ${what} as ${recorded.outcome}, and rejects`, async () => {
      const { message } = await failureOf((await operating({ handle })).perform({ op: 'evict', ...onPod }));
      expect(history.all('answered')).to.have.length(1);
      expect(history.operations()[0]).to.deep.include({ ...recorded, message });
      expect(history.done('evict')).to.deep.equal([]);
    });
  }

  it('records neither what an object holds nor what the API sent back', async () => {
    const operator = await operating({ handle: ({ reply, body }) => reply(201, body) });
    const secret = { apiVersion: 'v1', kind: 'Secret', metadata: { name: 's', namespace: 'n' }, data: { a: 's3cr3t' } };
    const { output } = await operator.perform({ op: 'create', kind: 'Secret', name: 's' }, secret);
    expect(output).to.deep.equal(secret);
    expect(lines.join()).to.contain('"done"').and.not.to.contain('s3cr3t');
  });

  it('refuses a disruption that the scenario did not declare, even one that the run allows', async () => {
    const operator = await operating({ declared: ['restart'], allowed: ['files', 'restart', 'reboot'] });
    expect((await failureOf(operator.perform(manifest('/a')))).message).to.contain('declare that it disrupts "files"');
    expect((await failureOf(operator.perform({ op: 'reboot', node: 'w' }))).message).to.contain('"reboot"');
    expect(history.entries).to.deep.equal([]);
  });

  it('permits an optional disruption only if the run allows it', async () => {
    const operator = await operating({ allowed: ['files'] });
    expect([operator.permitIfAllowed('files'), operator.permitIfAllowed('reboot')]).to.deep.equal([true, false]);
    await operator.perform(manifest('/a'));
    expect(() => operator.mustPermit('reboot')).to.throw('must declare');
  });

  it('skips the scenario, and sends nothing, where an operation is not available', async () => {
    const operator = await operating({ declared: ['restart'] });
    const error = await failureOf(operator.perform({ op: 'restart', node: 'w', daemon: 'kubelet' }));
    expect([error.name, error.message, history.entries.length]).to.match(/^Skipped,.*systemd service\.,0$/);
  });

  it('begins nothing once the scenario has ended, but for its clean-up', async () => {
    const operator = await operating({ handle: ({ reply }) => reply(404) });
    ended.abort(new Error('The scenario has ended.'));
    expect((await failureOf(operator.perform({ op: 'delete', ...onPod }))).message).to.contain('has ended');
    await operator.performAnyway({ op: 'delete', ...onPod });
    expect(api.calls).to.have.length(1);
  });

  it('undoes the newest first, and last what must outlast the objects', async () => {
    const operator = await operating({ declared: ['files'] });
    await operator.perform(manifest('/a'));
    await operator.perform({ op: 'adopt-folder', node: 'w', folder: '/x' });
    await operator.perform(manifest('/b'));
    await operator.perform({ op: 'adopt-folder', node: 'w', folder: '/y' });
    await cleanUp(operator);
    expect(undone).to.deep.equal(['/b', '/a', '/y', '/x']);
    expect(history.all('undone').map(({ id }) => id)).to.deep.equal([3, 1, 4, 2]);
  });

  it('undoes an operation once, however often it is asked to', async () => {
    const operator = await operating({ declared: ['files'] });
    const { undo } = await operator.perform(manifest('/a'));
    await undo();
    await undo();
    await cleanUp(operator);
    expect([undone, history.all('undone').length]).to.deep.equal([['/a'], 1]);
  });

  it('records an undo that failed, and tries it again in the clean-up', async () => {
    const operator = await operating({ declared: ['files'] });
    const { undo } = await operator.perform(manifest('/a'));
    stuck = true;
    await failureOf(undo());
    expect(history.operations()[0]).to.include({ undoFailure: 'The node is down.' }).and.not.have.property('undoneAt');
    stuck = false;
    await cleanUp(operator);
    expect(undone).to.deep.equal(['/a']);
    expect(history.operations()[0]).to.have.property('undoneAt');
  });

  it('lets an operation that is under way end before it is undone', async () => {
    const operator = await operating({ handle: ({ method, reply }) => method === 'GET' && reply(404) });
    const pod = { apiVersion: 'v1', kind: 'Pod', metadata: { name: 'p', namespace: 'n', finalizers: [holdFinalizer] } };
    const creating = operator.perform({ op: 'create', ...onPod }, pod);
    const cleaning = cleanUp(operator);
    await until('the request', () => api.calls.length > 0);
    api.calls[0].reply(201, pod);
    await Promise.all([creating, cleaning]);
    expect(history.entries.map(({ type }) => type)).to.deep.equal(['sent', 'answered', 'undone']);
  });
});
