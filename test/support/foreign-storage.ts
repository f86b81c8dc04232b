/** podlife's CSI driver, installed as anyone else's would be, with this process as its provisioner and its attacher. */
import { setTimeout as delay } from 'node:timers/promises';
import { isControlPlane } from '../../helpers/kube/objects.js';
import { notYet, waitFor } from '../../helpers/kube/wait.js';
import { containerDriver } from '../../helpers/node/container-driver.js';
import { Hosts } from '../../helpers/node/hosts.js';
import { csiDriversOf } from '../../helpers/observers/csi-volume.js';
import { DriverInstallation, writeFaults } from '../../helpers/operations/csi-driver.js';
import { writeStatus } from '../../helpers/operations/faults/reactions.js';

const driver = 'disks.example.com';
const namespace = 'example-storage';
const finalizer = 'example.com/attacher';

/** `broken` may be changed at any time: `call` is one that fails for every volume, and `detach` never happens. */
export async function installForeignStorage({ kube, engine, csiImage }) {
  const storage = { driver, namespace, className: 'example-disks', broken: {}, settled, remove };
  const hosts = new Hosts({ driver: containerDriver(engine) }, namespace, {});
  const workers = (await kube.list('Node'))
    .filter((node) => !isControlPlane(node))
    .map(({ metadata }) => metadata.name);
  await kube.create({ apiVersion: 'v1', kind: 'Namespace', metadata: { name: namespace } });
  await until('a service account', () => kube.get('ServiceAccount', 'default', namespace));
  const plan = {
    driver,
    namespace,
    labels: {},
    prefix: 'pvc-',
    image: csiImage,
    pullSecrets: [],
    graceSeconds: 5,
    attachRequired: true,
  };
  for (const [index, node] of workers.entries())
    await new DriverInstallation(kube, await hosts.open(node), { ...plan, name: `node-plugin-${index}` }).install();
  for (const node of workers)
    await until(`the driver on ${node}`, async () => csiDriversOf(await kube.get('Node', node)).includes(driver));
  await kube.create({
    apiVersion: 'storage.k8s.io/v1',
    kind: 'StorageClass',
    metadata: { name: storage.className },
    provisioner: driver,
    volumeBindingMode: 'WaitForFirstConsumer',
  });

  let [running, faultsWritten] = [true, '[]'];
  const controlling = (async () => {
    // The API and the nodes are away at each reboot, and the next round makes up for it.
    while (running)
      await reconcile()
        .catch(() => undefined)
        .then(() => delay(500));
  })();

  async function reconcile() {
    const volumes = (await kube.list('PersistentVolume')).filter(({ spec }) => spec.csi?.driver === driver);
    for (const claim of await kube.list('PersistentVolumeClaim'))
      if (
        claim.spec.storageClassName === storage.className &&
        !volumes.some(({ spec }) => spec.claimRef.uid === claim.metadata.uid)
      )
        await provision(kube, claim);
    for (const volume of volumes.filter(({ status }) => status.phase === 'Released')) await kube.delete(volume);
    for (const attachment of await kube.list('VolumeAttachment'))
      await attachOrDetach(kube, attachment, storage.broken);

    const { call } = storage.broken;
    const calls = call ? volumes.map(({ metadata }) => ({ volume: metadata.name, call, does: 'fail' })) : [];
    if (JSON.stringify(calls) === faultsWritten || (call && calls.length < JSON.parse(faultsWritten).length)) return;
    for (const host of hosts.opened) await writeFaults(host, driver, { calls });
    faultsWritten = JSON.stringify(calls);
  }

  /** Resolves when `broken` has reached the nodes. */
  function settled() {
    return until('the faults to be written', () => (faultsWritten !== '[]') === Boolean(storage.broken.call));
  }

  async function remove() {
    running = false;
    await controlling;
    hosts.close();
  }

  return storage;
}

async function provision(kube, { metadata: { name, namespace, uid, annotations }, spec }) {
  const node = annotations?.['volume.kubernetes.io/selected-node'];
  if (!node || spec.volumeName) return;
  const onNode = { matchExpressions: [{ key: 'kubernetes.io/hostname', operator: 'In', values: [node] }] };
  await kube.create({
    apiVersion: 'v1',
    kind: 'PersistentVolume',
    metadata: { name: `pvc-${uid}`, annotations: { 'pv.kubernetes.io/provisioned-by': driver } },
    spec: {
      accessModes: spec.accessModes,
      capacity: spec.resources.requests,
      storageClassName: spec.storageClassName,
      persistentVolumeReclaimPolicy: 'Delete',
      claimRef: { name, namespace, uid },
      csi: { driver, volumeHandle: `pvc-${uid}` },
      nodeAffinity: { required: { nodeSelectorTerms: [onNode] } },
    },
  });
}

async function attachOrDetach(kube, attachment, broken) {
  if (attachment.metadata.deletionTimestamp) {
    if (!broken.detach) await kube.removeFinalizer(attachment, finalizer);
  } else if (!attachment.status?.attached) {
    await kube.patch(attachment, { metadata: { finalizers: [finalizer] } });
    await writeStatus(kube, attachment, { attached: true });
  }
}

export function until(what, look, limitMs = 120_000) {
  return waitFor({ what, limitMs, everyMs: 500 }, async () => (await look()) || notYet('no sign of it'));
}
