import { expect } from 'chai';
import fc from 'fast-check';
import { describe, it } from 'mocha';
import { parseRoutes } from '../../../helpers/diagnose/node/pod-node.js';
import { parseQuestion, parseTarget } from '../../../helpers/diagnose/target.js';
import { describeObject } from '../../../helpers/kube/objects.js';
import { Refusal } from '../../../helpers/support/exit.js';

describe('parseTarget', () => {
  it('knows the spellings of each kind', () => {
    const spellings = {
      'Namespace a': 'ns NAMESPACE namespaces',
      'Pod shop/a': 'po Pod pods',
      'PersistentVolumeClaim shop/a': 'pvc PVCs claim claims PersistentVolumeClaim',
      'PersistentVolume a': 'pv pvs persistentvolumes',
      'Node a': 'no node Nodes',
      'Deployment shop/a': 'deploy deployment deployments.apps',
      'StatefulSet shop/a': 'sts StatefulSet',
      'DaemonSet shop/a': 'ds daemonsets',
      'Job shop/a': 'job jobs job.batch',
    };
    for (const [meant, words] of Object.entries(spellings)) {
      for (const word of words.split(' ')) expect(describeObject(parseTarget(`${word}/a`, 'shop'))).to.equal(meant);
    }
    expect(parseTarget('pod/a').metadata.namespace).to.equal('default');
  });

  it('refuses anything else', () => {
    for (const text of ['', 'web', 'pod/', '/web', 'pod/shop/web', 'secret/a', 'pod/..', 'pod/a?b']) {
      expect(() => parseTarget(text), text).to.throw(Refusal);
    }
    expect(() => parseTarget('pod/a', '../b')).to.throw(Refusal, 'not a Kubernetes name');
  });
});

describe('parseQuestion', () => {
  it('tells a cluster and a drain from an object', () => {
    expect(parseQuestion('Cluster')).to.deep.equal({ about: 'cluster' });
    expect(parseQuestion('drain/worker-1.eu')).to.deep.equal({ about: 'drain', node: 'worker-1.eu' });
    expect(parseQuestion('ns/cluster').about).to.equal('object');
    expect(parseQuestion('node/drain').about).to.equal('object');
  });

  it('says what to write instead', () => {
    for (const text of ['drain', 'drain/', 'drain/node/a'])
      expect(() => parseQuestion(text), text).to.throw(Refusal, 'is not drain/NODE');
    expect(() => parseQuestion('drain/a,b=c')).to.throw(Refusal, 'not a Kubernetes name');
    expect(() => parseQuestion('drain/a', 'shop')).to.throw(Refusal, 'Leave out -n');
    expect(() => parseQuestion('cluster/prod')).to.throw(Refusal, '--context');
    expect(() => parseQuestion('cluster', 'shop')).to.throw(Refusal, 'ns/NAME');
  });
});

describe('parseRoutes', () => {
  const zero = '0'.repeat(32);
  const others = [
    'Iface\tDestination\tGateway \tFlags\tRefCnt\tUse\tMetric\tMask\t\tMTU\tWindow\tIRTT',
    'eth0\t0001F40A\t0101F40A\t0003\t0\t0\t0\t00FFFFFF\t0\t0\t0   ',
    '*\t00000000\t00000000\t0201\t0\t0\t0\t00000000\t0\t0\t0',
    `fe80${zero.slice(4)} 40 ${zero} 00 ${zero} 00000100 00000001 00000000 00000001     eth0`,
    `${zero} 00 ${zero} 00 ${zero} ffffffff 00000001 00000000 00200200       lo`,
  ];
  const defaults = [
    'eth0\t00000000\t0101F40A\t0003\t0\t0\t0\t00000000\t0\t0\t0   ',
    `${zero} 00 ${zero} 00 fd00${zero.slice(5)}1 00000400 00000001 00000000 00000003     eth0`,
  ];

  it('finds a usable default route of either family, pod by pod', () => {
    const tables = fc.array(fc.shuffledSubarray([...others, ...defaults]));
    const property = fc.property(tables, (pods) => {
      const found = parseRoutes(pods.map((routes, uid) => [`pod ${uid}`, ...routes].join('\n')).join('\n'));
      expect([...found.values()]).to.deep.equal(pods.map((routes) => routes.some((route) => defaults.includes(route))));
    });
    fc.assert(property, { seed: 1 });
  });
});
