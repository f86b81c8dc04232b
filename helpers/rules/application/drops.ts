/** Why a workload dropped requests while its pods were being replaced. */
import { livesShownIn } from '../../model/lives.js';
import type { WorkloadHistory } from '../../model/workload.js';
import type { Span } from '../../support/duration.js';
import { type Ruling, allOf, heldBut } from '../ruling.js';
import { type Advice, advised, failedHook, lastLinesOf } from './advice.js';
import { dropsIn, staysServed } from './traffic.js';

/** `noneReady` is the advice for a time in which it had no ready pod. */
export function servedWhileReplaced(workload: WorkloadHistory, span: Span, noneReady: Advice): Ruling {
  const { history, states, spec } = workload;
  const drops = dropsIn(workload, span);
  const during = states.filter(({ at }) => span.from <= at && at <= span.to);
  const stopped = during.filter(({ deleting }) => deleting);
  const apps = spec?.containers.filter(({ role }) => role !== 'init') ?? [];
  const firstDrop = drops[0]?.from ?? Infinity;
  const hasNewPod = workload
    .readyAt(span.to)
    .some(({ uid }) => !workload.podsAt(span.from).some((old) => old.uid === uid));

  const candidates = [
    drops.some(({ why }) => why === 'HTTP 503') && stopped.length > 0 && shedsRequests,
    during.some(({ at }) => workload.readyAt(at).length === 0) && noneReady,
    hasNewPod &&
      !apps.some(({ readinessProbe }) => readinessProbe) && {
        cause: 'it has no readiness probe, so a new pod gets requests as soon as its process starts.',
        change: 'add a readinessProbe on the port that it serves.',
        field: 'readinessProbe',
      },
    !apps.some(({ preStop }) => preStop) && {
      cause: 'it has no preStop delay, so it gets TERM while the nodes still send it requests.',
      change: 'add lifecycle.preStop with a sleep of 5 s or more, inside terminationGracePeriodSeconds.',
      field: 'lifecycle',
    },
    failedHook(
      workload,
      stopped.map(({ name }) => name),
    ),
  ] satisfies (Advice | false | undefined)[];
  const advice = candidates.filter((each) => typeof each === 'object');
  const otherwise = drops.every(({ how }) => how === 'kept-alive') ? cutsConnections : stopsTooSoon;
  const culprit = stopped.findLast(({ at }) => at <= firstDrop + 1000) ?? stopped[0];
  const [run] = livesShownIn(history, culprit ? [culprit] : []).filter(({ init }) => !init);
  const served = staysServed(workload, span);
  const wonRace = served.answer === 'held' && workload.outline.ports.length > 0 && stopped.length > 0;
  if (wonRace && !apps.some(({ preStop }) => preStop)) return allOf([served, heldBut(slowerNodes)]);
  return advised(workload, served, advice.length > 0 ? advice : [otherwise], lastLinesOf(workload, run?.containerId));
}

const slowerNodes =
  'A cluster whose nodes take longer to stop sending to a pod. It has no preStop delay, so unless it serves on for some seconds after TERM, it only won that race here.';

const shedsRequests: Advice = {
  cause: "as it stops it answers 503 on other paths than its readiness probe's, while requests still come to it.",
  change: 'on TERM fail only the readiness path, and serve every other request until it exits.',
  field: 'command',
};

const cutsConnections: Advice = {
  cause: 'a kept-alive connection stays with its pod, which fails or cuts off the requests on it as it stops.',
  change: 'on TERM, finish the requests in flight and answer with "Connection: close", and only then exit.',
  field: 'command',
};

const stopsTooSoon: Advice = {
  cause: 'its preStop delay ends before the nodes have stopped sending to it, or it is ready before it can serve.',
  change: 'lengthen the delay, finish the requests in flight on TERM, and probe the port that it serves.',
  field: 'lifecycle',
};
