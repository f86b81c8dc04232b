import { expect } from 'chai';
import { afterEach, describe, it } from 'mocha';
import { History } from '../../../helpers/history/history.js';
import { ApiObserver } from '../../../helpers/observers/api.js';
import { AttemptObserver } from '../../../helpers/observers/attempt-observer.js';
import { Clocks } from '../../../helpers/observers/clock.js';
import { Feed } from '../../../helpers/observers/feed.js';
import { PodLooks } from '../../../helpers/observers/pod-looks.js';
import { mockApi } from '../../support/mock-api.js';
import { until } from '../node/local-node.js';
import { namespace, prefix } from './listening.js';

let api, stop, history;

/** Calls beyond the answers given are left open. */
async function observing(...answers) {
  api = await mockApi((call, count) => answers[count - 1]?.(call));
  [stop, history] = [new AbortController(), new History({ formatVersion: 2, prefix, at: 0 }, [], Date.now)];
  const [target, feed] = [{ kube: api.kube, runId: 'abcde', namespace }, new Feed(namespace)];
  const shared = {
    target,
    feed,
    hosts: { driver: {} },
    podLooks: new PodLooks(api.kube, {}, { nodes: () => [] }),
    clocks: new Clocks(() => undefined),
  };
  new AttemptObserver(shared, prefix, (entry) => history.add(entry));
  return new ApiObserver(target, feed, stop.signal);
}

async function close() {
  stop.abort();
  await api.close();
}

const hasEnded = (source) => history.blindSpots(source).some(({ to }) => to < Infinity);

describe('probing the API', () => {
  afterEach(close);
  const answers = ({ reply }) => reply(200);
  const outages = {
    hangs: () => undefined,
    'hangs up': ({ socket }) => socket.destroy(),
    'is unavailable': ({ reply }) => reply(503),
  };

  for (const [how, fails] of Object.entries(outages)) {
    it(`records a blind spot from its last answer to its next, if it ${how}`, async () => {
      let lastAnswerAt;
      void (await observing((call) => ((lastAnswerAt = Date.now()), answers(call)), fails, answers)).probe();
      await until('the API to be back', () => hasEnded('api'));
      const [begun, ended] = history.all('blind');
      expect(begun).to.include({ source: 'api', why: 'The API did not answer.' }).and.not.have.property('to');
      expect(history.timeOf(ended.to).earliest).to.be.at.most(lastAnswerAt);
      expect(history.blindSpots()).to.have.length(1);
    });
  }

  it('records a blind spot with no end while connections are refused', async () => {
    const observer = await observing();
    await api.close();
    void observer.probe();
    await until('a blind spot', () => history.blindSpots().length > 0);
    expect(history.blindSpots()[0]).to.include({ source: 'api', to: Infinity });
  });

  it('takes a denial for an answer', async () => {
    void (await observing(({ reply }) => reply(403))).probe();
    await until('the next probe', () => api.calls.length === 2);
    expect(history.blindSpots()).to.deep.equal([]);
  });
});

describe('watching pods', () => {
  afterEach(close);
  const pod = (name, resourceVersion, phase = 'Running') => ({
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: { name: `${prefix}${name}`, uid: name, resourceVersion },
    status: { phase },
  });
  const list =
    (resourceVersion, ...items) =>
    ({ reply }) =>
      reply(200, { metadata: { resourceVersion }, items });
  const accepts = ({ response }) => response.flushHeaders();
  const states = () =>
    history
      .seen('Pod')
      .map(({ uid, state, gone, afterGap }) => `${uid} ${gone ? 'gone' : state.phase}${afterGap ? '?' : ''}`);

  it('records a lost watch, and a gap only for the pods that changed in it', async () => {
    const observer = await observing(
      list('3', pod('same', '1'), pod('changed', '2'), pod('went', '3')),
      ({ reply }) => reply(410),
      list('9', pod('same', '1'), pod('changed', '8'), pod('came', '9', 'Pending')),
      accepts,
    );
    await observer.watch('Pod', 10_000);
    await until('the watch to work again', () => hasEnded('watch'));
    expect(states().slice(3)).to.deep.equal(['went gone?', 'changed Running?', 'came Pending?']);
    expect(states().slice(0, 3).join()).not.to.contain('?');
    expect(history.blindSpots()).to.have.length(1);
    expect(history.timeOf(history.seen('Pod').at(-1).at).blind).to.equal('The watch of Pod objects was lost.');
  });

  /** The first watch fails, so that the end of its blind spot shows when the second has been taken to work. */
  async function endingAWorkingWatch(end) {
    const observer = await observing(list('1', pod('a', '1')), ({ reply }) => reply(500), accepts, accepts);
    await observer.watch('Pod', 10_000);
    await until('the watch to work', () => hasEnded('watch'));
    const before = history.all('blind').length;
    end(api.calls[2]);
    await until('the next watch', () => api.calls.length === 4);
    return history.all('blind').slice(before);
  }

  it('records nothing when the server ends a watch in order', async () => {
    expect(await endingAWorkingWatch(({ response }) => response.end())).to.deep.equal([]);
    expect(states()).to.deep.equal(['a Running']);
  });

  it('records a blind spot, and no gap, when a watch is cut and resumes', async () => {
    const [spot] = await endingAWorkingWatch(({ socket }) => socket.destroy());
    expect(spot).to.include({ source: 'watch', subject: 'Pod' });
    expect(states()).to.deep.equal(['a Running']);
  });

  it("records a pod's spec and states without its environment, commands or annotations", async () => {
    const secret = 's3cr3t';
    const exec = { command: ['login', secret] };
    const container = {
      env: [{ name: 'KEY', value: secret }],
      envFrom: [{ secretRef: { name: secret } }],
      command: [secret],
      args: [secret],
      lifecycle: { preStop: { exec }, postStart: { httpGet: { path: `/?key=${secret}` } } },
      readinessProbe: { exec },
    };
    const spec = { initContainers: [{ name: 'init', ...container }], containers: [{ name: 'main', ...container }] };
    const item = { ...pod('a', '1'), spec };
    item.metadata.annotations = { 'kubectl.kubernetes.io/last-applied-configuration': JSON.stringify(spec) };
    await (await observing(list('1', item), accepts)).watch('Pod', 10_000);
    expect(history.entries.map(({ type }) => type)).to.deep.equal(['spec', 'object']);
    expect(history.all('spec')[0].spec.containers[1]).to.include({ name: 'main', role: 'app', readinessProbe: true });
    expect(JSON.stringify(history.entries)).not.to.match(/s3cr3t|KEY/);
  });
});
