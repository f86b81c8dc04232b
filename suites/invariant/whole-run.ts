import { expect, notChecked, rules, scenario } from '../../helpers/scenario/index.js';
import { cniSpec, docs, kubernetes, podLifecycle } from '../sources.js';

const exercisedByChurn = [
  rules.deletedPodsGo,
  rules.oneLife,
  rules.noEarlyKill,
  rules.trueStatus,
  rules.phaseOrder,
  rules.uniqueAddresses,
  rules.teardownTakesEffect,
];

export default scenario(
  'churn a little, then look back over the whole run',
  { exclusive: 'last', seconds: 15, pods: 3, creates: 'if files may change, the CNI recorder' },
  async ({ witness, recordCniIfAllowed, teardownErrors, nothingLeft, until, hasHeld }) => {
    // These give every general rule something to judge, where the scenarios that ran have not.
    const churn = async (): Promise<void> => {
      const cni = await recordCniIfAllowed();
      const [draining, restarting] = await Promise.all([
        witness.start({ name: 'draining', exitSeconds: 4, token: true }),
        witness.start({ name: 'restarting', runSeconds: 0.5, exitCode: 1, graceSeconds: 2 }),
      ]);
      const finishing = await witness.create({ name: 'finishing', runSeconds: 0.5, restartPolicy: 'Never' });
      await draining.delete();
      await Promise.all([
        finishing
          .lifeOnceDead()
          .then(() =>
            finishing.shows('ended', ({ status }) => status?.containerStatuses?.some(({ state }) => state?.terminated)),
          ),
        until('a container to run again', () => restarting.lives().length > 1),
      ]);
      await Promise.all([finishing.delete(), restarting.delete()]);
      await Promise.all(
        [draining, finishing, restarting].map(async (pod) => Promise.all([pod.gone(), cni?.tornDown(pod)])),
      );
      await cni?.stop();
    };
    try {
      if (!exercisedByChurn.every(hasHeld)) await churn();
      await nothingLeft();
    } finally {
      await teardownErrors();
    }
  },
)
  .invariant(
    'invariant.pod-goes',
    'Every deleted pod that no finalizer holds goes, within its grace period and the removal budget.',
    {
      basis: 'P',
      source: podLifecycle('pod-termination-flow'),
      consequence: 'A rollout, a drain or a namespace waits for it until a person forces it.',
    },
    rules.deletedPodsGo,
  )
  .invariant(
    'invariant.one-life',
    'No container runs twice at once.',
    {
      basis: 'I',
      source: kubernetes(104743),
      consequence: 'Two processes hold one name, and share its ports and its volumes.',
      fixed: { in: ['1.22.5', '1.23.0'], link: kubernetes(104743) },
    },
    rules.oneLife,
  )
  .invariant(
    'invariant.no-early-kill',
    'No process that is asked to stop is killed before its grace period ends.',
    { basis: 'P', source: podLifecycle('pod-termination-flow'), consequence: 'An app loses work in progress.' },
    rules.noEarlyKill,
  )
  .invariant(
    'invariant.true-status',
    'The API gives a container the exit code that its process had, and never shows it as ended while it runs.',
    {
      basis: 'P',
      source: podLifecycle('container-states'),
      consequence: 'Controllers act on an outcome that is not the real one.',
    },
    rules.trueStatus,
  )
  .invariant(
    'invariant.phase-order',
    'Over the whole run no pod, mirror pods aside, leaves a terminal phase.',
    {
      basis: 'P',
      source: podLifecycle('pod-phase'),
      consequence: 'Controllers have already replaced a pod that then comes back.',
    },
    rules.phaseOrder,
  )
  .invariant(
    'invariant.unique-ip',
    'No two running pods off the host network have the same address.',
    {
      basis: 'P',
      source: docs('concepts/services-networking/#the-kubernetes-network-model'),
      consequence: "One pod's traffic goes to another.",
    },
    rules.uniqueAddresses,
  )
  .invariant(
    'invariant.teardown-effective',
    'Wherever CNI calls are recorded, each ADD of a pod that has ended is undone.',
    {
      basis: 'P',
      source: cniSpec('lifecycle--ordering'),
      consequence: 'The node runs out of addresses.',
      needsNodeAccess: true,
    },
    rules.teardownTakesEffect,
  )
  .invariant(
    'invariant.no-teardown-errors',
    "No teardown or unmount error for the suite's pods is in events or node logs, but those that a scenario staged.",
    {
      basis: 'I',
      source: 'https://github.com/openshift/origin/issues/11808',
      consequence: 'Errors that mean nothing bury the ones that do.',
      needsNodeAccess: true,
    },
    rules.noTeardownErrors,
  )
  .check(
    'invariant.nothing-left',
    'The run leaves nothing on the cluster or its nodes.',
    {
      basis: 'own',
      consequence: 'What a test leaves behind is a leak in the cluster, or in podlife. "podlife clean" removes it.',
    },
    (_, history) => {
      expect(rules.nothingLeft(history)).to.have.happened();
      const nodes = history.snapshots('leftovers').at(-1)?.shows.nodes ?? 0;
      if (nodes === 0) notChecked('The nodes, which only node access can see.');
      return `Nothing is left on the cluster${nodes > 0 ? ` or on ${nodes} nodes` : ''}.`;
    },
  );
