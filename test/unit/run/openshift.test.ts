import { expect } from 'chai';
import { describe, it } from 'mocha';
import { refusalsOf } from '../../../helpers/fixtures/refused-pods.js';
import { announceScc, furnish } from '../../../helpers/fixtures/run-namespace.js';
import { failureOf } from '../../support/failure.js';

// The await keeps mocha from loading this file as CommonJS, in which no manifest can be resolved.
const { checkDriverRights } = await import('../../../helpers/run/preflight.js');

function testbedOn(groups, driver, may = (attributes) => attributes.verb !== '*') {
  const created = [];
  const kube = {
    request: async (path, call) =>
      path === '/apis'
        ? { groups: groups.map((name) => ({ name })) }
        : { status: { allowed: may(call.body.spec.resourceAttributes) } },
    get: async () => ({}),
    create: async (object) => created.push(object),
  };
  const settings = { budgets: { start: 1 }, pods: { pullSecrets: [] } };
  return { created, target: { kube, runId: 'abcde' }, hosts: { driver }, settings };
}

describe('security context constraints', () => {
  const [openShift, ssh] = [['apps', 'security.openshift.io'], { name: 'ssh' }];

  it("are granted to one service account, in podlife's own namespace, and announced", async () => {
    const testbed = testbedOn(openShift, ssh);
    expect((await announceScc(testbed)).join()).to.include('system:openshift:scc:privileged');
    expect(testbed.created).to.deep.equal([]);
    await furnish(testbed, 'podlife-abcde');
    expect(testbed.created).to.have.length(1);
    const [{ kind, metadata, roleRef, subjects }] = testbed.created;
    expect([kind, metadata.namespace, roleRef.name]).to.deep.equal([
      'RoleBinding',
      'podlife-abcde',
      'system:openshift:scc:privileged',
    ]);
    expect(subjects).to.deep.equal([{ kind: 'ServiceAccount', name: 'default', namespace: 'podlife-abcde' }]);
  });

  it('are left alone without a node driver, and on other clusters', async () => {
    const may = ({ verb, resource }) => verb !== '*' && verb !== 'use' && resource !== 'rolebindings';
    for (const testbed of [testbedOn(openShift, undefined, may), testbedOn(['apps'], ssh, may)]) {
      await checkDriverRights(testbed);
      await furnish(testbed, 'podlife-abcde');
      expect([testbed.created, await announceScc(testbed)]).to.deep.equal([[], []]);
    }
  });

  it('take a user who may use that one, or the run is refused before it makes anything', async () => {
    const mayUse =
      (scc) =>
      ({ verb, name }) =>
        verb !== '*' && (verb !== 'use' || name === scc);
    await checkDriverRights(testbedOn(openShift, ssh, mayUse('privileged')));
    const { message } = await failureOf(checkDriverRights(testbedOn(openShift, ssh, mayUse('restricted-v2'))));
    expect(message).to.include('use securitycontextconstraints.security.openshift.io').and.include('podlife-openshift');
  });
});

describe('a controller that cannot make its pods', () => {
  const workload = { metadata: { name: 'net1', namespace: 'n' } };
  const scc = 'Error creating: pods "net1-" is forbidden: unable to validate against any security context constraint';
  const event = (kind, name, message, lastTimestamp = '1') => ({
    involvedObject: { kind, name },
    message,
    lastTimestamp,
  });
  const asking = (...events) => refusalsOf({ list: async () => events }, workload, 0)();

  it("ends the wait with admission's own words", async () => {
    for (const refused of [event('ReplicaSet', 'net1-5d8f', scc), event('DaemonSet', 'net1', scc)])
      expect((await failureOf(asking(refused))).message).to.equal(`The API refuses the pods of net1. ${scc}`);
  });

  it('is waited for, with the reason, if the latest refusal may pass', async () => {
    for (const message of ['pods "a" is forbidden: exceeded quota: q', 'failed calling webhook "w"'])
      expect(await asking(event('DaemonSet', 'net1', message, '2'), event('DaemonSet', 'net1', scc))).to.equal(message);
  });

  it("is not blamed for another's", async () =>
    expect(await asking(event('ReplicaSet', 'net1-peer-5d8f', scc), event('DaemonSet', 'net1-a', scc))).to.equal(
      undefined,
    ));

  it('is not asked about at first', async () => {
    let asked = 0;
    await refusalsOf({ list: async () => [asked++] }, workload)();
    expect(asked).to.equal(0);
  });
});
