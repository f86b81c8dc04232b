import { expect, podOf, premise, rules, scenario, seconds, skipUnless } from '../../helpers/scenario/index.js';
import { docs, podLifecycle } from '../sources.js';
import { expectReleasedIfCsi, sayIfLocal } from '../volumes.js';

const graceSeconds = 12;

export default scenario(
  'delete a namespace with running and crash-looping pods on claims',
  { needs: ['storage'], seconds: 45, pods: 2, creates: 'a namespace, 2 claims and their volumes' },
  async ({ witness, namespace, volumes, node, hasNodeAccess }) => {
    const doomed = await namespace();
    const where = { namespace: doomed.name };
    // The kubelet mounts nothing for a hostPath volume, kind's default. The second is always mounted.
    const claims = await Promise.all([
      volumes.claim({ ...where, name: 'first' }),
      hasNodeAccess ? volumes.mounted({ ...where, name: 'second' }) : volumes.claim({ ...where, name: 'second' }),
    ]);
    const [running, crashing] = await Promise.all([
      witness.start({ ...where, name: 'running', claim: claims[0].name, onTerm: 'linger', graceSeconds }),
      witness.start({ ...where, name: 'crashing', claim: claims[1].name, runSeconds: 1, exitCode: 1, graceSeconds }),
    ]);
    await crashing.shows('restarted', (pod) => pod.status?.containerStatuses?.[0]?.restartCount);
    if (hasNodeAccess)
      await Promise.all([node.volumeMountsOf(crashing), ...claims.map((claim) => claim.lookAtMounts())]);
    const reclaiming = await Promise.all(claims.map((claim) => claim.reclaiming()));

    await doomed.delete();
    const { at } = await doomed.gone();
    await Promise.all([
      running.lifeOnceDead(),
      hasNodeAccess && node.filesGone([running, crashing]),
      ...(hasNodeAccess ? claims.map((claim) => claim.released()) : []),
      ...(at === undefined ? [] : reclaiming.map((reclaimed) => reclaimed())),
    ]);
  },
)
  .check(
    'namespace.pvc-pod',
    'A namespace with running and crash-looping PVC-backed pods is deleted, and its pods get their grace period.',
    {
      basis: 'P',
      source: podLifecycle('pod-termination'),
      consequence: 'The namespace sticks Terminating, or its databases are killed without warning.',
    },
    (_, history) => {
      const running = podOf(history, 'running').needsPeriod(seconds(5));
      const { periodMs } = running;
      const restarted = podOf(history, 'crashing').seen.some(({ state }) =>
        state.containers.some(({ restarts }) => restarts > 0),
      );
      premise(restarted, 'No pod was crash-looping.');
      expect(rules.namespaceGoes(history, history.name('doomed'))).to.have.happened();
      sayIfLocal(history, 'first');
      expect(running.life()).to.have.livedAfterTerm(periodMs, periodMs);
    },
  )
  .check(
    'namespace.volume-released',
    'A deleted namespace leaves no mount or pod directory on the node, and each of its volumes follows its reclaim policy.',
    {
      basis: 'P',
      source: docs('concepts/storage/persistent-volumes/#reclaiming'),
      consequence: 'Disks stay attached, and paid for, with nothing using them.',
      needsNodeAccess: true,
    },
    (_, history) => {
      const [mounted] = history.snapshots('files');
      skipUnless(history.begin.nodeAccess, 'Needs node access, to see mounts. Choose a --node-driver.');
      premise(mounted, 'The node was not looked at.');
      const pods = ['running', 'crashing'].map((name) => podOf(history, name));
      premise(
        pods.some(({ uid }) => rules.volumeMounts(mounted.shows, uid).length > 0),
        'The kubelet had mounted no volume.',
      );
      const { at } = rules.namespaceGoes(history, history.name('doomed'));
      const looked = history.snapshots('files')[1]?.began;
      expect(rules.filesGone(pods, history.timeOf(at ?? looked ?? history.now))).to.have.happened();
      sayIfLocal(history, 'first');
      const released = ['first', 'second'].map((claim) => expectReleasedIfCsi(history, claim));
      for (const claim of ['first', 'second'])
        expect(rules.volumeReclaimed(history, history.name(claim))).to.have.happened();
      return released.join(' ');
    },
  );
