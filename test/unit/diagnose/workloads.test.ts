import { readFileSync } from 'node:fs';
import { expect } from 'chai';
import { describe, it } from 'mocha';
import { causes } from '../../../helpers/diagnose/explanation.js';
import { answers, ask, object, secondsFromNow, warning } from './fake-cluster.js';
import { deletion, exited, node, pod, ready, runs } from './pods.js';

const overQuota =
  'pods "api-1" is forbidden: exceeded quota: q, requested: pods=1,requests.cpu=500m, used: pods=0,requests.cpu=1, limited: pods=0,requests.cpu=1';
const refused = (message = overQuota) =>
  object('Deployment', 'api', {
    spec: { replicas: 2 },
    status: { conditions: [{ type: 'ReplicaFailure', status: 'True', message }] },
  });
const quota = (hard: object) =>
  object('ResourceQuota', 'q', { spec: { hard }, status: { used: { pods: '0', 'requests.cpu': '1' } } });
const full = quota({ pods: '0', 'requests.cpu': '1' });
const ownedBy = (kind: string, name: string) => ({
  creationTimestamp: secondsFromNow(-100),
  ownerReferences: [{ apiVersion: kind === 'Job' ? 'batch/v1' : 'apps/v1', kind, name, uid: name, controller: true }],
});
const job = (status = {}) => object('Job', 'migrate', { spec: {}, status });
const jobPod = (status: object) =>
  pod({ metadata: ownedBy('Job', 'migrate'), spec: { restartPolicy: 'Never' }, status: { conditions: [], ...status } });
const failed = { phase: 'Failed', conditions: [], containerStatuses: [exited('main', 3)] };

describe('why, of workloads and nodes', () => {
  answers({
    'names the quota in an active namespace, and raises it only as far as is needed': () => ({
      objects: [object('Namespace', 'shop'), refused(), full],
      causes: ['quota'],
      says: ['Deployment shop/api has 0 of 2 pods ready', '{"pods":"2","requests.cpu":"2000m"}'],
    }),
    'does not blame a quota that has been raised': () => ({
      objects: [refused(), quota({ pods: '9', 'requests.cpu': '4' })],
      causes: ['retry'],
      says: ['has room now'],
    }),
    'reads a quota in petabytes, and one with an exponent': () => ({
      objects: [
        refused('exceeded quota: q, requested: disk=1Ti,pods=1, used: disk=1Pi,pods=1e3, limited: disk=1Pi,pods=1e3'),
        object('ResourceQuota', 'q', {
          spec: { hard: { disk: '1Pi', pods: '1e3' } },
          status: { used: { disk: '1Pi', pods: '1e3' } },
        }),
      ],
      causes: ['quota'],
      says: ['{"disk":"1026Ti","pods":"1002"}'],
    }),
    'sees that a work queue lacks some of its pods': () => ({
      objects: [
        object('Job', 'migrate', { spec: { parallelism: 5 }, status: { active: 1 } }),
        jobPod({ phase: 'Running', ...ready, containerStatuses: [runs('main')] }),
        node,
        full,
        warning('migrate', 'FailedCreate', overQuota),
      ],
      causes: ['quota'],
      says: ['ResourceQuota q'],
    }),
    'quotes any other refusal of its pods': () => ({
      objects: [refused('violates PodSecurity "restricted:latest"')],
      causes: ['failed-create'],
      says: ['PodSecurity'],
    }),
    "reads a StatefulSet's refusal from its events": () => ({
      objects: [object('StatefulSet', 'db', { spec: { replicas: 1 } }), full, warning('db', 'FailedCreate', overQuota)],
      causes: ['quota'],
      says: ['ResourceQuota q'],
    }),
    'passes over a refusal that a later pod has overcome': () => ({
      objects: [
        object('StatefulSet', 'db', { spec: { replicas: 2 } }),
        pod({ metadata: ownedBy('StatefulSet', 'db'), status: { conditions: [] } }),
        node,
        full,
        warning('db', 'FailedCreate', overQuota, { age: 500 }),
      ],
      causes: ['not-ready'],
      says: ['Pod shop/web'],
    }),
    "leaves out a Deployment's replaced pods, and another's": () => ({
      objects: [
        object('Deployment', 'api', { spec: { replicas: 1 }, status: { readyReplicas: 1 } }),
        pod({ metadata: ownedBy('ReplicaSet', 'api-5d') }),
        pod({ name: 'old', metadata: ownedBy('ReplicaSet', 'api-5d'), status: failed }),
        pod({ name: 'other', metadata: ownedBy('ReplicaSet', 'api-two-5d'), status: { conditions: [] } }),
        node,
      ],
      causes: [],
      says: ['1 of 1 pods ready'],
    }),
    'names a stalled rollout': () => ({
      objects: [
        object('Deployment', 'api', {
          status: { readyReplicas: 1, conditions: [{ type: 'Progressing', status: 'False', message: 'timed out' }] },
        }),
      ],
      causes: ['rollout'],
      says: ['timed out'],
    }),
    "follows a DaemonSet to its pod's node": () => ({
      objects: [
        object('DaemonSet', 'logs', { status: { desiredNumberScheduled: 1 } }),
        pod({ metadata: ownedBy('DaemonSet', 'logs') }),
      ],
      causes: ['node-down'],
      says: ['0 of 1 pods ready'],
    }),
    'names the sidecar that keeps a Job running': () => ({
      objects: [job(), jobPod({ containerStatuses: [exited('main'), runs('proxy')] }), node],
      causes: ['sidecar'],
      says: [/main completed 4\d s ago, but proxy keeps the Job running/, 'delete job.batch/migrate'],
      never: ['not finished starting'],
    }),
    'finds nothing wrong with a Job at work': () => ({
      objects: [job(), jobPod(ready), node],
      causes: [],
      says: ['has not finished'],
    }),
    'names the failed pods of a Job that gave up': () => ({
      objects: [job({ conditions: [{ type: 'Failed', status: 'True', message: 'backoff limit' }] }), jobPod(failed)],
      causes: ['failed', 'failed'],
      says: ['backoff limit', 'main exited with 3'],
    }),
    'follows a workload that is deleted in the foreground to its pod': () => ({
      objects: [
        object('StatefulSet', 'db', { metadata: { ...deletion(5, 0), finalizers: ['foregroundDeletion'] } }),
        pod({ metadata: { ...ownedBy('StatefulSet', 'db'), ...deletion(5, 60) } }),
        node,
      ],
      causes: ['grace-period'],
      says: ['Pod shop/web has been terminating'],
    }),
    'names an init container that does not end': () => ({
      objects: [
        pod({
          status: {
            phase: 'Pending',
            conditions: [],
            containerStatuses: [],
            initContainerStatuses: [runs('await-db')],
          },
        }),
        node,
      ],
      causes: ['init-container'],
      says: ['logs pod/web -n shop -c await-db'],
    }),
    "names a node's pressure": () => ({
      objects: [
        object('Node', 'n1', {
          spec: { unschedulable: true },
          status: { conditions: [...ready.conditions, { type: 'DiskPressure', status: 'True' }] },
        }),
      ],
      causes: ['node-pressure'],
      says: ['ready and cordoned', 'DiskPressure'],
    }),
    'names the pods that wait for a node that is down': () => ({
      objects: [
        object('Node', 'n1', { status: { conditions: [{ type: 'Ready', status: 'Unknown' }] } }),
        pod({ metadata: deletion(500, 30) }),
      ],
      causes: ['node-down'],
      says: ['wait for it: Pod shop/web'],
    }),
    'finds a well node well': () => ({ objects: [node, pod()], causes: [], says: ['nothing was found wrong'] }),
  });
});

describe('why --json', () => {
  it('has the documented shape, with null for what is absent', async () => {
    const { json } = await ask([pod({ status: failed })]);
    expect(JSON.parse(JSON.stringify(json))).to.deep.equal({
      formatVersion: 1,
      object: { kind: 'Pod', name: 'web', namespace: 'shop' },
      found: true,
      healthy: false,
      causes: ['failed'],
      finding: {
        says: 'Pod shop/web has failed.',
        cause: null,
        because: [{ says: 'It ended: main exited with 3', cause: 'failed', because: [] }],
      },
      steps: [
        {
          cause: 'failed',
          advice: 'It will not run again. Read its log, then replace it:',
          command: ['kubectl', '--context', 'loaded-context', 'logs', 'pod/web', '-n', 'shop', '--all-containers'],
          node: null,
        },
      ],
      entries: [],
      unseen: [],
    });
  });

  it('has no cause that the manual leaves out', () => {
    const manual = readFileSync(new URL('../../../docs/why.md', import.meta.url), 'utf8');
    expect(causes.filter((cause) => !manual.includes(`\`${cause}\``))).to.deep.equal([]);
  });
});
