import {
  type PodHistory,
  type WitnessPod,
  expect,
  notChecked,
  podOf,
  premise,
  rules,
  scenario,
} from '../../helpers/scenario/index.js';

const sweptPods = 6;

/** The delete came once the pod had a node, and before the API showed its container as running. */
function hitTheRace({ seen, history, stopAsked }: PodHistory): boolean {
  const bound = seen.find(({ state }) => state.node);
  const running = seen.find(({ state }) => state.containers.some(({ is }) => is !== 'waiting'));
  if (!stopAsked || !bound || bound.deleting) return false;
  return !running || running.deleting === true || stopAsked.at < history.timeOf(running.at).earliest;
}

export default scenario(
  'delete pods at every moment of their start',
  { seconds: 30, pods: 9 },
  async ({ witness, sweep, after }) => {
    const spec = { onTerm: 'linger', graceSeconds: 3 } as const;
    const deleteNow = async (pod: WitnessPod): Promise<void> => {
      await pod.delete();
      await pod.gone();
      // A container that the kubelet has lost track of can start after its pod has gone.
      await after(4000);
      await pod.allLivesOnceDead();
    };
    const deleteWhen = async (name: string, moment: (pod: WitnessPod) => unknown): Promise<void> => {
      const pod = await witness.create({ ...spec, name });
      await moment(pod);
      await deleteNow(pod);
    };

    // The first pod is deleted at its first sign of life. The time that took sets the range of the sweep.
    const pilot = await witness.create({ ...spec, name: 'at-start' });
    const began = Date.now();
    const startMs = (await pilot.lifeOnceStarted()).start - began;
    await Promise.all([
      deleteNow(pilot),
      deleteWhen('at-once', () => undefined),
      deleteWhen('scheduled', (pod) => pod.shows('scheduled', (object) => object.spec?.nodeName)),
      ...sweep(sweptPods, 1.5 * startMs).map((ms, index) => deleteWhen(`swept-${index}`, () => after(ms))),
    ]);
  },
).check(
  'startup.delete-race',
  'A pod deleted at any moment of its start goes within its grace period, and no process outlives it.',
  {
    basis: 'P',
    source: 'https://github.com/openshift/origin/issues/22755',
    consequence: 'A process that nobody wants holds its ports and volumes for minutes.',
  },
  (_, history) => {
    const swept = Array.from({ length: sweptPods }, (__, index) => podOf(history, `swept-${index}`));
    const pods = [...['at-start', 'at-once', 'scheduled'].map((name) => podOf(history, name)), ...swept];
    expect(rules.allOf(pods.map(rules.stoppedInTime))).to.have.held();
    const hits = swept.filter(hitTheRace).length;
    const ran = pods.filter(({ heard }) => heard.length > 0).length;
    premise(hits > 0, 'No swept delete came while its pod was starting.');
    premise(ran > 0 && ran < pods.length, 'The deletes did not fall on both sides of the start.');
    if (!history.begin.nodeAccess) notChecked('A process that the API never showed, which only node access can see.');
    for (const { lane } of pods.filter((pod) => rules.runsUnreported(pod, history.begin.at)))
      notChecked(`The process of ${lane}, which the API showed running and which never reported.`);
    return `${hits} of ${swept.length} swept deletes came during the start, and ${ran} of ${pods.length} pods had started a process.`;
  },
);
