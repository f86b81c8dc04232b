import { expect } from 'chai';
import { describe, it } from 'mocha';
import { workloadOf } from '../../../helpers/kube/workloads.js';

describe('the workload of a pod', () => {
  const pod = (kind, restartPolicy = 'Always') => ({
    metadata: {
      namespace: 'n',
      name: 'p',
      labels: { 'pod-template-hash': 'h' },
      ownerReferences: kind && [{ kind, name: 'web-h', controller: true }],
    },
    spec: { restartPolicy, nodeName: 'a' },
  });

  it('outlasts a rollout, and is none for Jobs and bare pods', () => {
    const workloads = [pod('ReplicaSet'), pod('DaemonSet'), pod('Job', 'OnFailure'), pod(undefined)].map(workloadOf);
    expect(workloads).to.deep.equal(['Deployment n/web', 'DaemonSet n/web-h on a', undefined, undefined]);
  });
});
