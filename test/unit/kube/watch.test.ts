import { expect } from 'chai';
import { afterEach, describe, it } from 'mocha';
import { notYet, waitFor } from '../../../helpers/kube/wait.js';
import { follow } from '../../../helpers/kube/watch.js';
import { mockApi } from '../../support/mock-api.js';

describe('follow', () => {
  let api, stop, seen;
  const pod = (name, resourceVersion) => ({ metadata: { name, uid: name, resourceVersion } });
  const event = (type, object) => `${JSON.stringify({ type, object })}\n`;
  const list =
    (resourceVersion, ...items) =>
    (call) =>
      call.reply(200, { metadata: { resourceVersion }, items });
  const until = (holds) =>
    waitFor({ what: 'the watch', limitMs: 10_000, everyMs: 10 }, () => holds() || notYet(seen.join()));
  const versionsAsked = () => api.calls.map(({ query }) => (query.watch ? query.resourceVersion : 'list'));

  /** Calls beyond the answers given are left open. */
  async function following(...answers) {
    api = await mockApi((call, count) => answers[count - 1]?.(call));
    [stop, seen] = [new AbortController(), []];
    const note =
      (what) =>
      ({ metadata }, afterGap) =>
        seen.push(`${what} ${metadata.name}@${metadata.resourceVersion}${afterGap ? ' after a gap' : ''}`);
    const handlers = { changed: note('changed'), deleted: note('deleted'), skipped: () => seen.push('skipped') };
    await follow(api.kube, 'Pod', { namespace: 'n' }, handlers, stop.signal);
  }

  afterEach(async () => {
    stop.abort();
    await api.close();
  });

  it('resumes after a drop from the last whole event, losing and repeating none', async () => {
    const deletion = event('DELETED', pod('a', '3'));
    await following(
      list('1', pod('a', '1')),
      async ({ response, socket }) => {
        response.write(event('MODIFIED', pod('a', '2')) + deletion.slice(0, -5));
        await until(() => seen.length === 2);
        socket.destroy();
      },
      ({ response }) => response.end(deletion + event('BOOKMARK', { metadata: { resourceVersion: '9' } })),
    );
    await until(() => api.calls.length === 4);
    expect(seen).to.deep.equal(['changed a@1', 'changed a@2', 'deleted a@3']);
    expect(versionsAsked()).to.deep.equal(['list', '1', '2', '9']);
  });

  const tooOld = {
    'as a status': ({ reply }) => reply(410),
    'as an event': ({ response }) => response.write(event('ERROR', { kind: 'Status', code: 410, metadata: {} })),
  };
  for (const [form, answer] of Object.entries(tooOld)) {
    it(`lists again after a 410 ${form}, and says what it missed`, async () => {
      await following(list('1', pod('a', '1')), answer, list('7', pod('b', '6')));
      await until(() => api.calls.length === 4);
      expect(seen).to.deep.equal(['changed a@1', 'deleted a@1 after a gap', 'changed b@6 after a gap', 'skipped']);
      expect(versionsAsked()).to.deep.equal(['list', '1', 'list', '7']);
    });
  }

  it('pauses for longer after each failure, and keeps its place', async () => {
    await following(list('1'), ...Array(4).fill(({ reply }) => reply(500)));
    await until(() => api.calls.length === 5);
    expect(api.calls[4].at - api.calls[3].at).to.be.above(350);
    expect(versionsAsked()).to.deep.equal(['list', '1', '1', '1', '1']);
  });

  it('hangs up when stopped, even on a server that never answered', async () => {
    await following(list('1'));
    await until(() => api.calls.length === 2);
    stop.abort();
    await until(() => api.calls[1].socket.closed);
    expect(api.calls).to.have.length(2);
  });
});
