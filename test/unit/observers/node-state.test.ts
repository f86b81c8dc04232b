import { expect } from 'chai';
import { describe, it } from 'mocha';
import { readNodeStatus } from '../../../helpers/observers/node-state.js';
import { mockApi } from '../../support/mock-api.js';

describe("a node's status", () => {
  it('is read for a node that has no lease yet', async () => {
    const node = { metadata: { name: 'new' }, spec: { taints: [{ key: 'node.kubernetes.io/unreachable' }] } };
    const api = await mockApi(({ path, reply }) => {
      if (path === '/apis/coordination.k8s.io/v1')
        reply(200, { resources: [{ kind: 'Lease', name: 'leases', namespaced: true }] });
      else if (path.endsWith('/nodes/new')) reply(200, node);
      else reply(404);
    });
    const status = await readNodeStatus(api.kube, 'new', 0).finally(api.close);
    expect(status).to.deep.equal({ ready: false, unreachable: true, leaseRenewedAt: 0 });
  });
});
