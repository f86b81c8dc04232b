import {
  type PodHistory,
  type Waited,
  expectSigned,
  notChecked,
  podOf,
  premise,
  rules,
  scenario,
  seconds,
  tolerances,
} from '../../helpers/scenario/index.js';
import { kubernetes } from '../sources.js';

/** A change to a pod's annotations makes the kubelet refresh its volumes at once. */
function reads(pod: PodHistory, note: string): Waited {
  const from = pod.history.done('patch').find(({ change }) => change === `note ${note}`);
  premise(from, `The annotation was never set to "${note}".`);
  const timing = { measure: `annotation to file, ${note}`, from, limitMs: tolerances.prompt.ms };
  return rules.podReports(pod, `read "${note}" from its projected volume`, timing, { event: 'note', detail: note });
}

export default scenario("change a draining pod's projected file", { seconds: 70 }, async ({ witness, watchFor }) => {
  const pod = await witness.start({ graceSeconds: 75, exitSeconds: 70, note: 'first' });
  pod.history.needsPeriod(seconds(45));
  await pod.setNote('running');
  await watchFor(() => reads(pod.history, 'running'));
  await pod.delete();
  await pod.lifeOnce('term');
  await pod.setNote('draining');
  await watchFor(() => reads(pod.history, 'draining'));
}).check(
  'termination.volumes-refresh',
  'Tokens and other projected files stay fresh while a pod drains.',
  {
    basis: 'I',
    source: kubernetes(116481),
    consequence: 'A pod with a long grace period loses its right to the API before it has finished.',
  },
  (_, history) => {
    const pod = podOf(history);
    const running = reads(pod, 'running');
    const draining = reads(pod, 'draining');
    const { term = Infinity } = pod.life();
    premise(running.at !== undefined, 'The file was not refreshed even before the delete.');
    premise(term < draining.from + tolerances.clocks.ms, 'The pod was not draining when its annotation changed.');
    const frozen = draining.at === undefined && running.at - running.from < draining.limitMs / 3;
    expectSigned(draining, frozen && 'The file was refreshed before the delete, and froze after it').to.have.happened();
    notChecked('The token itself, which lasts at least ten minutes. It is in the same volume as the file.');
  },
);
