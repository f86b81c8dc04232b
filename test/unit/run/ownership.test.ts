import { expect } from 'chai';
import { describe, it } from 'mocha';
import { settingsSchema } from '../../../helpers/config/schema.js';
import { Hosts } from '../../../helpers/node/hosts.js';
import { nodesOf } from '../../../helpers/run/ownership.js';
import { failureOf } from '../../support/failure.js';

// The await keeps mocha from loading this file as CommonJS, in which no manifest can be resolved.
const { createRunNamespace } = await import('../../../helpers/run/preflight.js');

describe("the nodes on a run's namespace", () => {
  async function started() {
    let namespace;
    const listedAtChange = {};
    const kube = {
      request: async () => ({ groups: [] }),
      get: async () => ({}),
      create: async (object) => (namespace ??= object),
      patch: async (_, { metadata }) => Object.assign(namespace.metadata.annotations, metadata.annotations),
    };
    const hosts = new Hosts({ driver: { name: 'ssh' } }, 'abcde', {});
    hosts.inspect = async (node) => ({
      access: { script: async () => (listedAtChange[node] = nodesOf(namespace).includes(node)) },
      layout: {},
    });
    const nodes = { workers: ['w1', 'w2'], controlPlanes: ['cp1', 'cp2'], bystander: 'cp1' };
    const target = { kube, runId: 'abcde', namespace: 'podlife-abcde', allowed: [], ...nodes };
    const { signal } = new AbortController();
    const observers = { start: async () => undefined };
    await createRunNamespace({ target, hosts, observers, signal, settings: settingsSchema.parse({}) }, signal);
    return { kube, hosts, listedAtChange, listed: () => nodesOf(namespace) };
  }

  it('are those that it has changed, each listed first', async () => {
    const { hosts, listed, listedAtChange } = await started();
    await Promise.all([hosts.open('w1'), hosts.open('w2'), hosts.inspect('cp1')]);
    expect(listed()).to.deep.equal(['w1', 'w2']);
    await hosts.open('cp2');
    expect(listed()).to.deep.equal(['w1', 'w2', 'cp2']);
    expect(listedAtChange).to.deep.equal({ w1: true, w2: true, cp2: true });
  });

  it('are not changed if they cannot be listed', async () => {
    const { kube, hosts, listedAtChange } = await started();
    kube.patch = () => Promise.reject(new Error('no answer'));
    await failureOf(hosts.open('w1'));
    expect([listedAtChange, hosts.opened]).to.deep.equal([{}, []]);
  });
});
