import {
  type Life,
  type Place,
  type PodHistory,
  expect,
  podOf,
  premise,
  rules,
  scenario,
  seconds,
  tolerances,
} from '../../helpers/scenario/index.js';
import { docs } from '../sources.js';

/** Long, since a kubelet with the bug corrects itself at the next probe. */
const periodSeconds = 10;
/** Only the first `mkdir` succeeds, and the folder outlasts the container. */
const passesOnce = {
  exec: { command: ['mkdir', '/work/started'] },
  periodSeconds,
  timeoutSeconds: 10,
  failureThreshold: 10_000,
};
const watchedSeconds = periodSeconds + 2;

/** When the API first showed a later run of the container than its first. */
function restartShownAt({ seen }: PodHistory): number | undefined {
  return seen.find(({ state }) => state.containers.some(({ name, restarts }) => name === 'main' && restarts > 0))?.at;
}

function readiness(pod: PodHistory, since: number): (Place & { problem: string })[] {
  const [spell] = rules.readinessSpells(pod, true, since - 1);
  if (!spell) return [];
  const how = spell.from === since ? 'was Ready from its first status' : 'turned Ready';
  const howLong = pod.seen.at(-1)?.state.ready ? 'and it still is' : 'for a moment';
  return [{ ...spell, problem: `${pod.lane} ${how}, ${howLong}` }];
}

function liveness({ lane, term }: Life): (Place & { problem: string })[] {
  return term === undefined ? [] : [{ lane, from: term, problem: `${lane} was stopped by its liveness probe` }];
}

export default scenario(
  'fail the liveness probe of a container whose startup probe passes only once',
  { seconds: 30 },
  async ({ witness, until, watchFor }) => {
    const pod = await witness.start({
      failingProbe: { kind: 'liveness' },
      patch: { containers: [{ name: 'main', startupProbe: passesOnce }] },
    });
    await until('the container to be restarted', () => pod.lives().length > 1 && restartShownAt(pod.history));
    await pod.lifeAfter(watchedSeconds);
    const timing = { measure: 'wait for unready', from: Date.now(), limitMs: tolerances.prompt.ms };
    await watchFor(() => rules.podTurns(pod.history, 'unready', timing, ({ ready }) => !ready));
  },
).check(
  'startup.probe-after-restart',
  'A restarted container is not Ready, and no liveness probe stops it, until it has passed its own startup probe.',
  {
    basis: 'P',
    source: docs('concepts/configuration/liveness-readiness-startup-probes/#startup-probe'),
    consequence:
      'A container that is slow to start gets requests too soon, and after one restart is killed again as it starts.',
  },
  (_, history) => {
    const pod = podOf(history);
    const [first, second] = pod.lives('main');
    const shownAt = restartShownAt(pod);
    premise(first?.term !== undefined && second, 'No liveness probe restarted the container.');
    premise(pod.states().length > 0 && shownAt !== undefined, 'The API never showed the restart.');
    const breaches = [...readiness(pod, shownAt), ...liveness(second)];
    expect(breaches.map(({ problem }) => problem)).to.have.none(
      'A restarted container did not wait for its startup probe',
      ...breaches.map(({ lane, from, to }) => ({ lane, from, to })),
    );
    premise(
      second.lastSeen > second.start + seconds(periodSeconds),
      'The restarted container was not watched for a whole period of its probe.',
    );
    premise(
      history.outages(second.start, history.now).length === 0,
      'The API did not answer, so the kubelet could not report.',
    );
    return 'It stayed unready, and was left to start.';
  },
);
