import { once } from 'node:events';
import { expect } from 'chai';
import { afterEach, describe, it } from 'mocha';
import { Unreachable } from '../../../helpers/kube/api-error.js';
import { ref } from '../../../helpers/kube/objects.js';
import { failureOf } from '../../support/failure.js';
import { mockApi } from '../../support/mock-api.js';

describe('Kube', () => {
  const pod = ref('Pod', 'p', 'n');
  let api;
  const drop = ({ socket }) => socket.destroy();
  const reply = (status, body?) => (call) => call.reply(status, body);
  const answering = async (...answers) =>
    (api = await mockApi((call, count) => (answers[count - 1] ?? answers.at(-1))(call))).kube;
  const methods = () => api.calls.map(({ method }) => method);
  afterEach(() => api.close());

  it('tries again after a dropped connection, half an answer and a busy server', async () => {
    const half = ({ response, socket }) => response.write('{"a"', () => socket.destroy());
    const kube = await answering(drop, half, reply(429), reply(200, { a: 1 }));
    expect(await kube.request('/x')).to.deep.equal({ a: 1 });
  });

  it('does not repeat what was refused', async () => {
    const kube = await answering(reply(403, { message: 'not you' }));
    expect(await failureOf(kube.request('/x'))).to.include({ status: 403, message: 'GET /x: 403 not you' });
    expect(api.calls).to.have.length(1);
  });

  it('gives up on a silent server', async () => {
    const kube = await answering(() => undefined);
    expect(await failureOf(kube.request('/x', { timeoutMs: 50, retryMs: 300 }))).to.be.instanceOf(Unreachable);
  });

  it('stops a request under way when its signal aborts', async () => {
    const stop = new AbortController();
    const kube = await answering(() => stop.abort(new Error('enough')));
    expect((await failureOf(kube.request('/x', { signal: stop.signal, timeoutMs: 600_000 }))).message).to.equal(
      'enough',
    );
    if (!api.calls[0].socket.closed) await once(api.calls[0].socket, 'close');
  });

  it('reuses its connection', async () => {
    const kube = await answering(reply(200));
    for (let count = 0; count < 3; count++) await kube.request('/x');
    expect(new Set(api.calls.map(({ socket }) => socket)).size).to.equal(1);
  });

  it('lists every page, and gives each item its kind', async () => {
    const page = (name, next) => reply(200, { metadata: { continue: next }, items: [{ metadata: { name } }] });
    const kube = await answering(page('a', 'more'), page('b', ''));
    const pods = await kube.list('Pod', { namespace: 'n' });
    expect(pods.map(({ kind, metadata }) => `${kind}/${metadata.name}`)).to.deep.equal(['Pod/a', 'Pod/b']);
    expect(api.calls[1]).to.nested.include({ path: '/api/v1/namespaces/n/pods', 'query.continue': 'more' });
  });

  describe('create', () => {
    it('gives the object that a request whose answer was lost had made', async () => {
      const kube = await answering(drop, reply(409), reply(200, { made: true }));
      expect(await kube.create(pod)).to.deep.equal({ made: true });
      expect(methods()).to.deep.equal(['POST', 'POST', 'GET']);
    });

    it('sends again a request that was itself lost', async () => {
      const kube = await answering(drop, reply(201, { made: true }));
      expect(await kube.create(pod)).to.deep.equal({ made: true });
    });

    it('does not take an object that was already there for its own', async () => {
      const kube = await answering(reply(409));
      expect((await failureOf(kube.create(pod))).status).to.equal(409);
      expect(methods()).to.deep.equal(['POST']);
    });
  });
});
