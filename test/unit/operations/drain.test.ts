import { expect } from 'chai';
import { describe, it } from 'mocha';
import { drainIfAsked } from '../../../helpers/fixtures/drain.js';
import { Recorder } from '../../../helpers/history/recorder.js';
import { ApiError } from '../../../helpers/kube/api-error.js';
import { evictedIn } from '../../../helpers/model/stop-cause.js';
import { Operator } from '../../../helpers/operations/operator.js';
import { describeEvicted } from '../../../helpers/report/evictions.js';
import { failureOf } from '../../support/failure.js';
import { mockApi } from '../../support/mock-api.js';

const pod = (name, { bare = false, volumes = [], ...metadata } = {}) => ({
  apiVersion: 'v1',
  kind: 'Pod',
  metadata: {
    name,
    namespace: 'shop',
    uid: name,
    ownerReferences: bare ? [] : [{ kind: 'StatefulSet', name: 'db', controller: true }],
    ...metadata,
  },
  spec: { restartPolicy: 'Always', nodeName: 'w', volumes },
});

/** The node `w`. `atCordon` arrive as it is cordoned, and `onEvict` gives those that arrive with an eviction. */
function nodeWith(pods, { atCordon = [], onEvict = () => [] } = {}) {
  const node = { metadata: { name: 'w' }, spec: {} };
  const [evicted, said] = [[], []];
  const kube = {
    get: async () => node,
    list: async (kind) => (kind === 'Pod' ? pods : []),
    patch: async (_, { metadata, spec }) => {
      Object.assign(node, { metadata, spec });
      if (spec.unschedulable) pods = [...pods, ...atCordon];
    },
    evict: async (victim) => {
      pods = [...pods.filter((each) => each !== victim), ...onEvict(victim)];
      evicted.push(victim.metadata.name);
    },
  };
  const recorder = new Recorder({ formatVersion: 2, prefix: '', at: 0, budgets: { boot: 20 } }, () => undefined);
  const testbed = {
    target: { kube, runId: 'abcde' },
    settings: { drain: true },
    say: (line) => said.push(line),
    announcedDrains: new Set(['w']),
  };
  const operator = new Operator(testbed, [], recorder, new AbortController().signal);
  const attempt = { testbed, operator, budget: () => 0, pause: (_, over) => over() };
  const reported = () => evictedIn(recorder.history);
  return {
    node,
    evicted,
    said,
    reported,
    arrive: (late) => pods.push(late),
    drain: (name = 'w') => drainIfAsked(attempt, name),
  };
}
const names = (evictions) => evictions.map(({ name }) => name);

describe('a drain', () => {
  it('touches no node that the run did not announce', async () => {
    const { drain, evicted, node } = nodeWith([pod('db-0')]);
    expect((await failureOf(drain('cp'))).message).to.contain('Will not drain cp');
    expect([evicted, node.spec]).to.deep.equal([[], {}]);
  });

  it('leaves a bare pod that arrived after the plan, and says so', async () => {
    const { drain, evicted } = nodeWith([], { atCordon: [pod('debug', { bare: true })] });
    expect((await failureOf(drain())).message).to.contain('nothing would recreate Pod shop/debug');
    expect(evicted).to.deep.equal([]);
  });

  it('names and reports any other late pod, and lifts its cordon afterwards', async () => {
    const late = pod('db-1', { volumes: [{ name: 'tmp', emptyDir: {} }] });
    const { drain, evicted, reported, said, node } = nodeWith([], { atCordon: [late] });
    const uncordon = await drain();
    expect([evicted, names(reported())]).to.deep.equal([['db-1'], ['db-1']]);
    expect(said[0]).to.contain('evicting shop/db-1  DATA ON THIS NODE');
    await uncordon();
    expect(node.spec.unschedulable).to.equal(null);
  });

  it('evicts what it reports on a node that it has drained before, and leaves that cordon', async () => {
    const { drain, arrive, evicted, reported, node } = nodeWith([]);
    await drain();
    arrive(pod('db-0'));
    await (
      await drain()
    )();
    expect([evicted, names(reported()), node.spec.unschedulable]).to.deep.equal([['db-0'], ['db-0'], true]);
  });

  it('gives up on a pod that keeps coming back, and reports each eviction', async () => {
    const { drain, evicted, reported } = nodeWith([pod('db-0')], {
      onEvict: ({ metadata }) => [pod('db-0', { uid: `${metadata.uid}+` })],
    });
    expect((await failureOf(drain())).message).to.contain('pods keep arriving');
    expect(names(reported())).to.deep.equal(evicted).and.have.length(3);
  });

  it('reports what it may have evicted before the API refused a pod', async () => {
    const onEvict = ({ metadata }) => {
      if (metadata.name === 'db-1') throw new ApiError(403, 'POST', 'denied');
      return [];
    };
    const { drain, evicted, reported } = nodeWith([pod('db-0'), pod('db-1')], { onEvict });
    await failureOf(drain());
    expect(evicted).to.deep.equal(['db-0']);
    expect(reported().map(describeEvicted)[0]).to.contain('may have evicted shop/db-0');
  });

  it('does not evict a later pod of the same name', async () => {
    const api = await mockApi(({ reply }) => reply(409));
    try {
      expect(await api.kube.evict(pod('db-0'))).to.equal(false);
      expect(api.calls[0].body.deleteOptions).to.deep.equal({ preconditions: { uid: 'db-0' } });
    } finally {
      await api.close();
    }
  });
});
