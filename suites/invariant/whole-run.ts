import { expect, premise, scenario } from '../../helpers/scenario/index.js';
import { docs, podLifecycle } from '../../helpers/scenario/sources.js';

const terminal = ['Succeeded', 'Failed'];

export default scenario(
  'churn a little, then look back over the whole run',
  { exclusive: 'last', seconds: 10, pods: 2 },
  async ({ witness, teardownErrors, nothingLeft }) => {
    // In this order, so that two witnesses are sure to be alive at once.
    const running = await witness.start({ name: 'running' });
    const finishing = await witness.start({ name: 'finishing', runSeconds: 1, restartPolicy: 'Never' });
    await finishing.shows('finished', ({ status }) => status?.phase === 'Succeeded');
    await Promise.all([finishing.delete(), running.delete()]);
    const [left, teardown] = await Promise.all([
      nothingLeft(),
      Promise.all([finishing.gone(), running.gone()]).then(teardownErrors),
    ]);
    return { ...left, ...teardown };
  },
)
  .check(
    'invariant.phase-order',
    'Over the whole run no pod, mirror pods aside, leaves a terminal phase.',
    {
      basis: 'P',
      source: podLifecycle('pod-phase'),
      consequence: 'Controllers have already replaced a pod that then comes back.',
    },
    (_, history) => {
      const ended = new Map<string, string>();
      const reversals = history().flatMap(({ phases }) =>
        phases.flatMap(({ uid, pod, phase }) => {
          const earlier = ended.get(uid);
          if (terminal.includes(phase)) ended.set(uid, phase);
          return earlier && earlier !== phase ? `${pod} went from ${earlier} to ${phase}` : [];
        }),
      );
      premise(ended.size > 0, 'No pod was seen to reach a terminal phase.');
      expect(reversals).to.have.none('Pods left a terminal phase');
      return `${ended.size} pods reached one, and none was seen to leave it.`;
    },
  )
  .check(
    'invariant.unique-ip',
    'No two live witnesses off the host network report one address.',
    {
      basis: 'P',
      source: docs('concepts/services-networking/#the-kubernetes-network-model'),
      consequence: "One pod's traffic goes to another.",
    },
    (_, history) => {
      const lives = history()
        .flatMap((record) => record.lives.filter(({ address }) => address))
        .sort((a, b) => a.start - b.start);
      premise(new Set(lives.map(({ pod }) => pod)).size > 1, 'Fewer than two witnesses reported an address.');
      const holders = new Map<string | undefined, (typeof lives)[number]>();
      const clashes = lives.flatMap((life) => {
        const holder = holders.get(life.address);
        if (!holder || life.lastSeen > holder.lastSeen) holders.set(life.address, life);
        return holder && holder.pod !== life.pod && life.start < holder.lastSeen
          ? `${holder.pod} and ${life.pod} both had ${life.address ?? ''}`
          : [];
      });
      expect(clashes).to.have.none('Live pods shared an address');
      return `${lives.length} lives used ${holders.size} addresses, none at the same time.`;
    },
  )
  .check(
    'invariant.no-teardown-errors',
    "No teardown or unmount error for the suite's pods is in events or node logs, but those that a scenario staged.",
    {
      basis: 'I',
      source: 'https://github.com/openshift/origin/issues/11808',
      consequence: 'Errors that mean nothing bury the ones that do.',
    },
    ({ errors, nodesRead }, history) => {
      const records = history();
      const staged = records.flatMap((record) => record.staged);
      const pods = new Map(records.flatMap(({ phases }) => phases.map(({ uid, pod }) => [uid, pod] as const)));
      premise(pods.size > 0, 'No pod was seen.');
      const judged = [...pods].filter(([, pod]) => !staged.some((name) => pod.startsWith(name)));
      const ours = errors.filter((error) =>
        judged.some(([uid, pod]) => error.includes(uid) || new RegExp(`${pod}(?![\\w-])`).test(error)),
      );
      expect(ours).to.have.none('Teardown errors were reported');
      return `None for ${judged.length} pods, in events${nodesRead.length > 0 ? ` or the kubelet logs of ${nodesRead.length} nodes` : ". No kubelet's log could be read"}.`;
    },
  )
  .check(
    'invariant.nothing-left',
    'The run leaves nothing on the cluster or its nodes.',
    {
      basis: 'own',
      consequence: 'What a test leaves behind is a leak in the cluster, or in podlife. "podlife clean" removes it.',
    },
    ({ emptied, nodes }) => {
      expect(emptied).to.have.happened();
      return `Nothing is left on the cluster${nodes > 0 ? ` or on ${nodes} nodes` : ''}.`;
    },
  );
