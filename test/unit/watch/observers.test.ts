import { once } from 'node:events';
import { createServer } from 'node:http';
import { setImmediate as turn } from 'node:timers/promises';
import { expect } from 'chai';
import { endpointHandlers } from '../../../helpers/observers/watch/endpoints.js';
import { eventHandlers } from '../../../helpers/observers/kubelet-events.js';
import { leaseHandlers, nodeHandlers } from '../../../helpers/observers/watch/nodes.js';
import { podHandlers } from '../../../helpers/observers/watch/pods.js';
import { Probe } from '../../../helpers/observers/watch/probe.js';

describe('the observers of a watch', () => {
  let entries;
  const append = (entry) => void entries.push(entry);
  beforeEach(() => void (entries = []));

  const pod = (metadata = {}, more = {}) => ({
    kind: 'Pod',
    metadata: { name: 'web-6d-x', namespace: 'shop', uid: 'u', ...metadata },
    spec: { restartPolicy: 'Always', containers: [{ name: 'main' }] },
    ...more,
  });

  it('record nothing of a pod that can hold a secret', () => {
    const main = {
      ...{ name: 'main', args: ['hunter2'], env: [{ name: 'A', value: 'hunter2' }] },
      lifecycle: { postStart: { exec: { command: ['login', 'hunter2'] } } },
    };
    const state = { waiting: { reason: 'PostStartHookError', message: 'hunter2' } };
    const lastState = { terminated: { finishedAt: '2026-01-01T00:00:00Z', message: 'hunter2' } };
    const status = { message: 'hunter2', containerStatuses: [{ name: 'main', state, lastState }] };
    podHandlers(append, false).changed(
      pod({ annotations: { a: 'hunter2' } }, { spec: { containers: [main] }, status }),
    );
    expect(JSON.stringify(entries)).to.include('PostStartHookError').and.not.include('hunter2');
  });

  it("keep the kind of a kubelet's event, and none of its words", () => {
    const { changed } = eventHandlers(append, (uid) => uid === 'u');
    const [whole, main] = [{ uid: 'u' }, { uid: 'u', fieldPath: 'spec.containers{main}' }];
    for (const [involvedObject, type, reason, message] of [
      [main, 'Normal', 'Killing', 'Container main failed liveness probe: hunter2'],
      [main, 'Warning', 'Unhealthy', 'hunter2'],
      [whole, 'Warning', 'FailedMount', 'hunter2'],
      [whole, 'Warning', 'OutOfcpu', 'hunter2'],
      [{ uid: 'other' }, 'Normal', 'Killing', 'Stopping container main'],
    ])
      changed({ involvedObject, type, reason, message });
    expect(entries.map(({ reason, why }) => [reason, why])).to.deep.equal([
      ['Killing', 'own reason'],
      ['OutOfcpu', undefined],
    ]);
    expect(JSON.stringify(entries)).not.to.include('hunter2');
  });

  it('note that an image was changed, which explains a restart', () => {
    const { changed } = podHandlers(append, false);
    for (const image of ['app:1', 'app:1', 'app:2'])
      changed(pod({}, { spec: { containers: [{ name: 'main', image }] } }));
    expect(entries.filter(({ reason }) => reason === 'ImageChanged')).to.have.length(1);
  });

  it("do not take a probe of a witness's closed port for one that never passes", () => {
    const sidecar = { name: 'proxy', restartPolicy: 'Always', startupProbe: { tcpSocket: { port: 8081 } } };
    podHandlers(append, false).changed(pod({}, { spec: { initContainers: [sidecar], containers: [] } }));
    expect(JSON.stringify(entries)).to.include('startupProbe').and.not.include('neverPasses');
  });

  it("count a ReplicaSet's pod for its Deployment", () => {
    const ownerReferences = [{ controller: true, kind: 'ReplicaSet', name: 'web-6d-6d' }];
    podHandlers(append, false).changed(pod({ ownerReferences, labels: { 'pod-template-hash': '6d' } }));
    expect(entries.at(-1).state.owner).to.equal('Deployment shop/web-6d');
  });

  it('do not take a pod that left the selector for one that was deleted', () => {
    const { deleted } = podHandlers(append, true);
    deleted(pod(), false);
    deleted(pod({ uid: 'other', deletionTimestamp: '2026-01-01T00:00:00Z' }), false);
    expect(entries.map(({ type }) => type)).to.deep.equal(['unfollowed', 'spec', 'object']);
  });

  it('see no gap where a new list replaces one slice with another', async () => {
    const handlers = endpointHandlers(append);
    const slice = (name, ...uids) => ({
      metadata: { name, namespace: 'shop', labels: { 'kubernetes.io/service-name': 'web' } },
      endpoints: uids.map((uid) => ({ targetRef: { uid }, addresses: ['10.0.0.1'] })),
    });
    handlers.changed(slice('old', 'a', 'b'));
    await turn();
    handlers.deleted(slice('old', 'a', 'b'), true);
    handlers.changed(slice('new', 'b', 'c'), true);
    await turn();
    expect(entries.map(({ ready, unready, gone }) => [ready, unready, gone])).to.deep.equal([
      [['a', 'b'], [], undefined],
      [['c'], ['a'], undefined],
    ]);
    expect(entries.map(({ afterGap }) => afterGap)).to.deep.equal([undefined, true]);
  });

  it("count a kubelet's start, and neither kube-proxy's nor one from before the watch", () => {
    let isListed = false;
    const { nodes, starts } = nodeHandlers(append, () => isListed);
    const start = (component) => starts.changed({ involvedObject: { kind: 'Node', name: 'n' }, source: { component } });
    nodes.changed({ metadata: { name: 'n' } });
    start('kubelet');
    isListed = true;
    start('kube-proxy');
    start('kubelet');
    nodes.changed({ metadata: { name: 'n' } });
    expect(entries.map(({ kubeletStarts }) => kubeletStarts)).to.deep.equal([undefined, 1]);
  });

  it("take a node's clock from its renewals, and not from the age of a listed lease", () => {
    const { changed } = leaseHandlers(append);
    const renewed = (agoMs) =>
      changed({ metadata: { name: 'n' }, spec: { renewTime: new Date(Date.now() - agoMs).toISOString() } }, false);
    renewed(9000);
    expect(entries).to.deep.equal([]);
    renewed(4000);
    renewed(7000);
    expect(entries.map(({ offsetMs }) => Math.floor(offsetMs / 1000))).to.deep.equal([4]);
  });
});

describe('a probe', () => {
  let [server, url, answer] = [];
  beforeEach(async () => {
    server = createServer((request, response) => answer(response, request));
    await once(server.listen(0, '127.0.0.1'), 'listening');
    url = `http://127.0.0.1:${server.address().port}`;
  });
  afterEach(() => void server.close());
  const refusalOf = (typed) => Probe.open(typed).catch(({ message }) => message);

  it('refuses an address that is not served to begin with, or is not one', async () => {
    answer = (response) => response.writeHead(404).end();
    expect(await refusalOf(`${url}/a?token=hunter2`)).to.equal(`--probe ${url}/a is not served even now: HTTP 404.`);
    expect(await refusalOf('shop.example.com')).to.include('begins with http://');
    expect(await refusalOf(url.replace('//', '//me:100%@'))).to.include('is not served even now');
  });

  it('counts errors and cut answers as drops, and not what the address always answers', async () => {
    const status = (code) => (response) => response.writeHead(code).end();
    const cut = (response) => response.writeHead(200, { 'content-length': 9 }).write('a', () => response.destroy());
    const answers = [status(401), status(401), status(302), status(429), status(502), status(404), cut];
    const [done, logins, entries] = [new AbortController(), new Set(), []];
    answer = (response, { headers }) => {
      logins.add(headers.authorization);
      (answers.shift() ?? status(429))(response);
      if (answers.length === 0) done.abort();
    };
    const probe = await Probe.open(url.replace('//', '//me:p%40ss@'));
    await probe.run((entry) => entries.push(entry), done.signal);
    expect(entries.reduce((total, { served }) => total + served, 0)).to.equal(2);
    const reasons = entries.flatMap(({ dropped }) => dropped.map(({ why }) => why));
    expect(reasons).to.have.length(3).and.include.members(['HTTP 502', 'HTTP 404']);
    expect([...logins]).to.deep.equal([`Basic ${btoa('me:p@ss')}`]);
    expect(entries[0].port).to.equal(`${url}/`);
  });
});
