import { describe } from 'mocha';
import { answers, warning } from './fake-cluster.js';
import { mounts, node, stoppedPod } from './pods.js';

describe('why, of a failing teardown', () => {
  const sandbox = 'a'.repeat(64);
  const cached = `failed to destroy network for sandbox \\"${sandbox}\\": failed to get network \\"net\\" cached result: unexpected end of JSON input`;
  const file = `/var/lib/cni/results/net-${sandbox}-eth0`;
  const objects = (age = 1, phase = 'Running') => [
    stoppedPod({}, phase),
    node,
    warning('web', 'FailedKillPod', cached, { age }),
  ];

  answers({
    'names the emptied result file, and not the plugin': () => ({
      objects: objects(),
      scripts: { 'diagnose-cni-cache': `0 ${file}\n` },
      causes: ['cni-cache'],
      says: ['is empty', `On n1: rm -- ${file}`],
      never: ['Repair the network plugin'],
    }),
    'works out that file without the node': () => ({
      objects: objects(),
      causes: ['cni-cache'],
      says: [`usually at ${file}`],
    }),
    'sees that the file has been removed': () => ({
      objects: objects(),
      scripts: {},
      causes: ['retry'],
      says: ['next try'],
      never: ['rm '],
    }),
    'does not state an old error as current': () => ({
      objects: objects(1800),
      causes: ['unknown'],
      says: ['last reported 30 min ago'],
    }),
    'knows that a pod which has reached its unmount is past its teardown': () => ({
      objects: objects(60, 'Failed'),
      scripts: mounts(['/k/pods/web/volumes/kubernetes.io~nfs/n', 'nfs', '', 'Stale file handle']),
      causes: ['dead-mount'],
      says: ['umount --lazy'],
      never: ['teardown'],
    }),
  });
});
