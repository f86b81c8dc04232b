import { expect, notChecked, rules, scenario } from '../../helpers/scenario/index.js';

const generalRules = await rules.loadGeneralRules();

export default scenario(
  'churn a little, then look back over the whole run',
  { exclusive: 'last', seconds: 15, pods: 3, creates: 'if files may change, the CNI recorder' },
  async ({ witness, recordCniIfAllowed, teardownErrors, nothingLeft, until, needsPodsFor, isSelected, ...nodes }) => {
    // These give the general rules something to judge, where the scenarios that ran have not.
    const churn = async (): Promise<void> => {
      const cni = await recordCniIfAllowed();
      const [draining, restarting] = await Promise.all([
        witness.start({ name: 'draining', exitSeconds: 4, token: true, init: [{ name: 'first', runSeconds: 0.5 }] }),
        witness.start({ name: 'restarting', runSeconds: 0.5, exitCode: 1, graceSeconds: 2 }),
      ]);
      const finishing = await witness.create({ name: 'finishing', runSeconds: 0.5, restartPolicy: 'Never' });
      await draining.shows('running', ({ status }) => status?.phase === 'Running');
      await nodes.lookAtPods();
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
      await nodes.podsReleased();
      await cni?.stop();
    };
    try {
      if (generalRules.some((rule) => rule.definition.isAlwaysExercised && needsPodsFor(rule))) await churn();
      if (isSelected('invariant.nothing-left')) await nothingLeft();
    } finally {
      await teardownErrors();
    }
  },
)
  .invariants(generalRules)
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
