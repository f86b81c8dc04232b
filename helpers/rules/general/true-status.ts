import { max } from 'd3-array';
import type { Seen } from '../../history/entries.js';
import type { ContainerState } from '../../history/states.js';
import { type Life, killedExitCode } from '../../model/life.js';
import { unknownReasons } from '../../model/lives.js';
import type { PodHistory } from '../../model/pod.js';
import { formatSeconds } from '../../support/duration.js';
import { type PodRuling, eachPod, generalRule, inWay, isGapFromOwnReboot } from '../general-rule.js';
import { type Ruling, brokenAt, held, notExercised } from '../ruling.js';
import { podLifecycle } from '../sources.js';
import { minimumGraceMs, tolerances } from '../tolerances.js';

export default generalRule({
  name: 'true-status',
  guarantee: 'The API gives a container the exit code that its process had, and never shows it as ended while it runs.',
  source: podLifecycle('container-states'),
  consequence: 'Controllers act on an outcome that is not the real one.',
  needs: ['witness', 'statuses'],
  isAlwaysExercised: true,
  heading: 'The API misreported containers',
  judge: eachPod(agreesWithWitnesses, { wasSeen: true }),
});

function agreesWithWitnesses(pod: PodHistory): PodRuling[] {
  const { heard, ended, version } = pod;
  if (version !== undefined) return [];
  const rulings = heard
    .filter(({ unheard }) => !unheard)
    .flatMap((life) => {
      const { phase = '', reason = phase } = ended?.state ?? {};
      const ofPod = ended
        ? [inWay(`${reason}-while-running`, endedFirst(pod, life, ended, `its pod was reported as ${phase}`))]
        : [];
      // Which run of a container a status is about is certain only where there was one.
      const isOnly = heard.filter(({ container }) => container === life.container).length === 1;
      return [...ofPod, ...(isOnly ? endOfOnly(pod, life) : [])].map((ruling) => ({ ...ruling, life }));
    });
  // Each later state repeats a wrong report.
  const [breach] = rulings.filter(({ answer }) => answer === 'broken');
  return breach ? [breach] : rulings;
}

function endOfOnly(pod: PodHistory, life: Life): PodRuling[] {
  const states = pod.seen.flatMap((seen) => {
    const container = seen.state.containers.find(({ name }) => name === life.container);
    return container ? { seen, container } : [];
  });
  if (states.some(({ container }) => container.restarts > 0)) return [];
  return states
    .filter(({ container }) => container.is === 'terminated')
    .flatMap(({ seen, container }) => [
      inWay('terminated-while-running', endedFirst(pod, life, seen, 'it was reported as terminated')),
      inWay('wrong-exit-code', exitAgrees(life, container)),
    ]);
}

function endedFirst({ history }: PodHistory, { lane, lastSeen }: Life, seen: Seen<'Pod'>, report: string): PodRuling {
  const { earliest, at, blind = '' } = history.timeOf(seen.at);
  if (lastSeen - at > tolerances.clocks.ms)
    return brokenAt(
      { lane, from: at, to: lastSeen },
      `${lane} was running ${formatSeconds(lastSeen - at)} after ${report}`,
    );
  // However late a status was seen, it was not written before the ends that it tells of.
  const written = Math.max(earliest, max(seen.state.containers, ({ finishedAt }) => finishedAt) ?? -Infinity);
  return lastSeen - written > tolerances.clocks.ms
    ? { ...notExercised(`${lane} may have run on after ${report}. ${blind}`), lost: !isGapFromOwnReboot(history, at) }
    : held();
}

function exitAgrees(life: Life, { exitCode: given, reason = '' }: ContainerState): Ruling {
  const { lane, exitCode, death, stopAsked = Infinity, lastSeen } = life;
  if (unknownReasons.includes(reason) || given === exitCode) return held();
  if (exitCode === undefined)
    return death !== undefined && given === 0
      ? brokenAt({ lane, from: lastSeen }, `${lane} was killed, and the API gave exit code 0`)
      : held();
  // KILL can come between a witness's last line and its exit.
  const killWasDue = lastSeen >= stopAsked + minimumGraceMs - tolerances.clocks.ms;
  if (given === killedExitCode && killWasDue) return notExercised(`${lane} may have been killed as it exited.`);
  return brokenAt(
    { lane, from: lastSeen },
    `${lane} exited with ${exitCode}, and the API gave ${given ?? 'no code'}${reason && ` (${reason})`}`,
  );
}
