/** Upstream's bugs in where traffic goes. */
import { causeOfStop } from '../../model/stop-cause.js';
import { kubernetes } from '../sources.js';
import { tolerances } from '../tolerances.js';
import type { KnownBug, Suspect } from './known-bug.js';

export const trafficBugs: KnownBug[] = [
  {
    signature: 'traffic-follows.flow-to-last-endpoint',
    ways: ['flow-left'],
    explains: (suspect) => hadFlowTo(suspect, 'service') && wasLastEndpoint(suspect),
    upstream: { fixed: { since: '1.32.0', in: ['1.37.0'], link: kubernetes(139628) } },
  },
  {
    signature: 'traffic-follows.flow-to-host-port',
    ways: ['flow-left'],
    explains: (suspect) => hadFlowTo(suspect, 'host port'),
    upstream: {
      reason: "The portmap plugin clears a host port's UDP flows at an ADD, and not at a DEL. Open upstream.",
      link: 'https://github.com/containernetworking/plugins/issues/1190',
    },
  },
  {
    signature: 'traffic-follows.ready-in-shutdown',
    ways: ['ready-while-stopping'],
    explains: wasInGracefulShutdown,
    upstream: {
      reason: 'In a graceful node shutdown the kubelet reports a pod as ready until it has stopped. Open upstream.',
      link: kubernetes(116965),
    },
  },
  {
    signature: 'traffic-follows.ready-after-probe-under-never',
    ways: ['ready-while-stopping'],
    explains: wasReadyUntilProbeKill,
    upstream: { check: 'termination.probe-grace' },
  },
];

/** Under Never a failed probe makes the kubelet stop the whole pod within one sync, and it reports nothing until that ends. */
function wasReadyUntilProbeKill({ pod, from }: Suspect): boolean {
  if (!pod.hasSpec || pod.spec.restartPolicy !== 'Never') return false;
  const death = pod.runs.findLast((run) => run.lastSeen > from && causeOfStop(pod, run) === 'probe')?.death;
  const unreadyAt = pod.seen.find(({ at, state }) => at > from && !state.ready)?.at ?? pod.history.now;
  return death !== undefined && unreadyAt <= death + tolerances.unready.ms;
}

function wasInGracefulShutdown({ pod, from: at }: Suspect): boolean {
  return pod.host
    .outagesOf('boot', 'shutdown')
    .filter(({ operation }) => (operation?.op === 'reboot' ? operation.how === 'graceful' : operation))
    .some(({ from, to }) => from < at && at < to);
}

function hadFlowTo({ pod: { history, name, owner } }: Suspect, target: 'service' | 'host port'): boolean {
  return history
    .done('open-flow')
    .some(({ pod, service }) => pod.startsWith(owner ?? name) && (service !== undefined) === (target === 'service'));
}

/** Whether its Service has had no other endpoint since, for long enough that kube-proxy should have acted. */
function wasLastEndpoint({ pod: { history, name }, from, allowedMs = 0 }: Suspect): boolean {
  const slices = history.seen('EndpointSlice');
  const own = slices.find(({ state }) => state.endpoints.some(({ pod }) => pod === name))?.name;
  return !slices.some(
    (slice) =>
      slice.name === own &&
      from < slice.at &&
      slice.at < from + allowedMs &&
      slice.state.endpoints.some(({ ready }) => ready),
  );
}
