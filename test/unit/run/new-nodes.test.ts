import { expect } from 'chai';
import { afterEach, describe, it } from 'mocha';
import { settingsSchema } from '../../../helpers/config/schema.js';
import { chooseNodes } from '../../../helpers/run/nodes.js';
import { newNodesArrive } from '../../../helpers/run/open-cluster.js';
import { mockApi } from '../../support/mock-api.js';

for (const key of ['node.kubernetes.io/not-ready', 'node.kubernetes.io/unreachable'])
  describe(`a node with the taint ${key}`, () => {
    const settings = settingsSchema.parse({});
    const job = { signal: new AbortController().signal, progress: { step: (_title, work) => work() } };
    const node = (ready, { tainted = true, ageMs = 0 } = {}) => ({
      metadata: { name: 'a', creationTimestamp: new Date(Date.now() - ageMs).toISOString() },
      spec: { taints: tainted ? [{ key, effect: 'NoSchedule' }] : [] },
      status: { conditions: [{ type: 'Ready', status: ready }] },
    });
    let api;
    afterEach(() => api.close());

    async function looksAt(states, limitMs?) {
      api = await mockApi(({ reply }, count) =>
        reply(200, { metadata: {}, items: [states[count - 1] ?? states.at(-1)] }),
      );
      await newNodesArrive(api.kube, settings, job, limitMs);
      return api.calls.length;
    }

    it('is waited for until the taint goes', async () =>
      expect(await looksAt([node('False'), node('True'), node('True', { tainted: false })])).to.equal(3)).timeout(
      10_000,
    );

    it('is not waited for if it is old and down', async () =>
      expect(await looksAt([node('False', { ageMs: 3_600_000 })])).to.equal(1));

    it('is refused in the end, with no advice to tolerate the taint', async () => {
      const nodes = [node('True')];
      await looksAt(nodes, 0);
      expect(() => chooseNodes(nodes, nodes, settings, false)).to.throw(/still has the taint \S+ try again/);
    });
  });
