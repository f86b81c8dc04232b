// A pod that nobody deleted, and whose status may still say that all is well, while the kubelet stops it.
import { type Event, eventTime } from '../events.js';
import type { Link } from '../explanation.js';
import { whatRuns } from '../node/processes.js';
import { firstFew, formatDuration } from '../wording.js';
import { type PodEvidence, killSlackMs, specGraceSeconds, stopProgress } from './grace.js';
import { containersBeingStopped, disruption, failedProbe } from './stop-reason.js';

export function stoppedByKubelet(evidence: PodEvidence): Link[] {
  const { pod, events, now } = evidence;
  const { running } = whatRuns(pod, evidence.processes);
  // A kubelet that restarts forgets a stop that it had begun, so one that is long overdue is not going on.
  const isGoingOn = (seconds: number, killing: Event): boolean =>
    now - eventTime(killing) < seconds * 1000 + killSlackMs;
  const stops = containersBeingStopped(pod, events).filter(({ container }) => running.includes(container));
  const within = (seconds: number, containers: string[], beganAt: number): Link[] => {
    const leftMs = beganAt + seconds * 1000 - now;
    const period = `The stop began ${formatDuration(now - beganAt)} ago, and KILL comes in at most ${formatDuration(leftMs)}.`;
    return stopProgress({ ...evidence, running: containers, beganAt, leftMs }, period);
  };

  const current = stops.filter(({ killing }) => isGoingOn(specGraceSeconds(pod), killing));
  const beganAt = Math.min(...current.map(({ killing }) => eventTime(killing)));
  const disrupted = disruption(pod, events, Math.min(beganAt, now) - killSlackMs, now);
  if (disrupted?.cause)
    return [{ ...disrupted, because: current.length > 0 ? within(specGraceSeconds(pod), running, beganAt) : [] }];
  const probes = stops.flatMap((stop) => {
    const probe = failedProbe(pod, stop, events);
    if (!probe) return [];
    const { seconds = specGraceSeconds(pod), because = [], ...link } = probe;
    return isGoingOn(seconds, stop.killing)
      ? { ...link, because: [...because, ...within(seconds, [stop.container], eventTime(stop.killing))] }
      : [];
  });
  const [first] = current;
  if (probes.length > 0 || !first) return probes;
  const containers = current.map(({ container }) => container);
  const says = `The kubelet is stopping ${firstFew(containers)}, and says only: ${first.killing.message ?? ''}`;
  return [{ says, because: within(specGraceSeconds(pod), containers, beganAt) }];
}
