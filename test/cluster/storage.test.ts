import { expect } from 'chai';
import { after, before, describe, it } from 'mocha';
import { containerDriver } from '../../helpers/node/container-driver.js';
import { Hosts } from '../../helpers/node/hosts.js';
import { DriverInstallation } from '../../helpers/operations/csi-driver.js';
import { object } from '../support/manifests.js';
import { testCluster } from '../support/test-cluster.js';
import { openTenant, until } from './tenant.js';

describe("podlife's CSI driver, on a real cluster @nightly", () => {
  const driver = 'read-only.podlife.invalid';
  let tenant, hosts, installation, node;
  const pods = [];

  before(async () => {
    const { kube, engine, csiImage: image } = testCluster();
    tenant = await openTenant();
    const { namespace } = tenant;
    node = tenant.workers[0].metadata.name;
    hosts = new Hosts({ driver: containerDriver(engine) }, namespace, {});
    const plan = { driver, name: 'driver', namespace, labels: {}, prefix: namespace, image, pullSecrets: [] };
    installation = new DriverInstallation(kube, await hosts.open(node), { ...plan, graceSeconds: 60 });
    await installation.install();
  });
  after(async () => {
    for (const pod of pods) await tenant.kube.delete(pod);
    await installation?.remove({ limitMs: 120_000 });
    hosts?.close();
    await tenant?.close();
  });

  for (const readOnly of [true, false])
    it(`publishes a volume ${readOnly ? 'read-only' : 'for writing'} on the node, and unpublishes it`, async () => {
      const name = `${tenant.namespace}-${String(readOnly)}`;
      const [size, common] = [{ storage: '1Gi' }, { accessModes: ['ReadWriteOnce'], storageClassName: '' }];
      const csi = { driver, volumeHandle: name };
      await tenant.create(object('PersistentVolume', name, { spec: { ...common, capacity: size, csi } }));
      const spec = { ...common, volumeName: name, resources: { requests: size } };
      await tenant.create(object('PersistentVolumeClaim', name, { spec }));
      const pod = await tenant.pod(name, {
        pod: { nodeName: node, volumes: [{ name: 'data', persistentVolumeClaim: { claimName: name, readOnly } }] },
        main: { volumeMounts: [{ name: 'data', mountPath: '/data' }] },
      });
      pods.push(pod);

      // The kubelet makes the container's own mount read-only whatever a driver does.
      const path = `/var/lib/kubelet/pods/${pod.metadata.uid}/volumes/kubernetes.io~csi/${name}/mount`;
      const said = await tenant.onNode(node, `touch ${path}/file 2>&1 && echo written || :`);
      expect(said).to.match(readOnly ? /Read-only file system/ : /^written$/);
      await tenant.kube.delete(pod);
      await until('the pod to go', async () => !(await tenant.kube.read(pod)));
    });
});
