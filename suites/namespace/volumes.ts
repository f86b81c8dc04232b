import { expect, premise, scenario, seconds, skipUnless } from '../../helpers/scenario/index.js';
import { docs, podLifecycle } from '../../helpers/scenario/sources.js';

const graceSeconds = 12;

export default scenario(
  'delete a namespace with running and crash-looping pods on claims',
  { needs: ['storage'], seconds: 45, pods: 2, creates: 'a namespace, 2 claims and their volumes' },
  async ({ witness, namespace, volumes, node, hasNodeAccess }) => {
    const doomed = await namespace();
    const where = { namespace: doomed.name };
    // The kubelet mounts nothing for a hostPath volume, kind's default. A local one is always mounted.
    const claims = await Promise.all([
      volumes.claim({ ...where, name: 'provisioned' }),
      hasNodeAccess ? volumes.local({ ...where, name: 'local' }) : volumes.claim({ ...where, name: 'second' }),
    ]);
    const [running, crashing] = await Promise.all([
      witness.start({ ...where, name: 'running', claim: claims[0].name, onTerm: 'linger', graceSeconds }),
      witness.start({ ...where, name: 'crashing', claim: claims[1].name, runSeconds: 1, exitCode: 1, graceSeconds }),
    ]);
    const { status } = await crashing.shows('restarted', (pod) => pod.status?.containerStatuses?.[0]?.restartCount);
    const mounts = hasNodeAccess
      ? [...(await node.volumeMountsOf(running)), ...(await node.volumeMountsOf(crashing))]
      : undefined;
    const reclaiming = await Promise.all(claims.map((claim) => claim.reclaiming()));

    await doomed.delete();
    const gone = await doomed.gone(graceSeconds);
    const [life, unmounted, reclaimed] = await Promise.all([
      running.lifeOnceDead(),
      mounts && node.filesGone([running, crashing], claims[1].lane),
      Promise.all(reclaiming.map((wait) => wait())),
    ]);
    return { restarts: status?.containerStatuses?.[0]?.restartCount ?? 0, life, gone, mounts, unmounted, reclaimed };
  },
)
  .check(
    'namespace.pvc-pod',
    'A namespace with running and crash-looping PVC-backed pods is deleted, and its pods get their period.',
    {
      basis: 'P',
      source: podLifecycle('pod-termination'),
      consequence: 'The namespace sticks Terminating, or its databases are killed without warning.',
    },
    ({ restarts, life, gone }) => {
      premise(restarts > 0, 'No pod was crash-looping.');
      expect(gone).to.have.happened();
      expect(life).to.have.livedAfterTerm(seconds(graceSeconds), seconds(graceSeconds));
    },
  )
  .check(
    'namespace.volume-released',
    'No mount or pod directory is left, and each volume follows its reclaim policy.',
    {
      basis: 'P',
      source: docs('concepts/storage/persistent-volumes/#reclaiming'),
      consequence: 'Disks stay attached, and paid for, with nothing using them.',
      needsNodeAccess: true,
    },
    ({ mounts, unmounted, reclaimed }) => {
      skipUnless(mounts, 'Needs node access, to see mounts. Choose a --node-driver.');
      premise(mounts.length > 0, 'The kubelet had mounted no volume.');
      expect(unmounted).to.have.happened();
      for (const volume of reclaimed) expect(volume).to.have.happened();
    },
  );
