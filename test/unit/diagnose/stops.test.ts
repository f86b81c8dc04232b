import { describe } from 'mocha';
import { answers, object, secondsFromNow, warning } from './fake-cluster.js';
import { killing, node, pod, processes, runs } from './pods.js';

describe('why, of a pod that the kubelet stops', () => {
  const livenessProbe = { terminationGracePeriodSeconds: 3 };
  const unhealthy = (age: number, probe = 'Liveness') =>
    warning('web', 'Unhealthy', `${probe} probe failed: refused`, { container: 'main', age });
  const overLimit = (age: number) =>
    warning('web', 'Evicted', 'Usage of EmptyDir volume "tmp" exceeds the limit "1Mi". ', { age });

  answers({
    "names the probe under restartPolicy Never, and that the pod's period applies": () => ({
      objects: [pod({ spec: { restartPolicy: 'Never' }, main: { livenessProbe } }), node, killing(15), unhealthy(16)],
      causes: ['probe', 'grace-period'],
      says: ['liveness probe failed: refused', "gives it the pod's", /at most 4\d s/, 'will not be restarted'],
    }),
    "names a startup probe from the kubelet's own words": () => ({
      objects: [pod(), node, killing(5, 'Container main failed startup probe, will be restarted')],
      causes: ['probe', 'grace-period'],
      says: ['whose startup probe failed.', 'It will be restarted'],
    }),
    'passes over the stop of an earlier life': () => ({
      objects: [
        pod({ status: { containerStatuses: [runs('main', { age: 5, restartCount: 1 })] } }),
        node,
        killing(10, 'Container main failed liveness probe'),
      ],
      causes: [],
      says: ['running and ready'],
    }),
    'names an eviction for a limit': () => ({
      objects: [pod(), node, killing(5), overLimit(5)],
      causes: ['evicted', 'grace-period'],
      says: ['is evicting it: Usage of EmptyDir', 'Raise that limit'],
    }),
    'names an eviction for node pressure, also when asked about the namespace': () => ({
      objects: [
        object('Namespace', 'shop'),
        ...Array.from({ length: 10 }, (_, index) => pod({ name: `well-${index}` })),
        pod(),
        node,
        killing(15),
        warning('web', 'Evicted', 'The node was low on resource: memory.', { age: 15 }),
      ],
      causes: ['evicted', 'grace-period'],
      says: ['Relieve the pressure on n1'],
    }),
    'passes over an eviction that the pod has long outlived': () => ({
      objects: [pod(), node, killing(900), overLimit(900)],
      causes: [],
      says: ['running and ready'],
    }),
    'names a deadline without any event': () => ({
      objects: [pod({ spec: { activeDeadlineSeconds: 30 }, status: { startTime: secondsFromNow(-40) } }), node],
      causes: ['deadline'],
      says: ['activeDeadlineSeconds of 30'],
    }),
    "names the kubelet's preemption for a critical pod": () => ({
      objects: [
        pod(),
        node,
        killing(2),
        warning('web', 'Preempting', 'Preempted in order to admit critical pod', { age: 2 }),
      ],
      causes: ['preempted', 'grace-period'],
      says: ['critical pod'],
    }),
    "names a node's shutdown, and does not advise deleting the node": () => ({
      objects: [
        pod(),
        object('Node', 'n1', {
          status: { conditions: [{ type: 'Ready', status: 'False', message: 'node is shutting down' }] },
        }),
      ],
      causes: ['node-shutdown'],
      says: ['stops every pod'],
      never: ['delete node'],
    }),
    'names the shutdown that a pod failed by': () => ({
      objects: [pod({ status: { phase: 'Failed', reason: 'Terminated', message: 'imminent node shutdown.' } })],
      causes: ['node-shutdown'],
      says: ['delete pod/web'],
    }),
    'does not call a pod running whose process has gone': () => ({
      objects: [pod(), node],
      scripts: processes(),
      causes: ['stale-status'],
      says: ['Exited, though its status still says running: main'],
    }),
    'believes the status where a runtime class hides the processes': () => ({
      objects: [pod({ spec: { runtimeClassName: 'kata' } }), node],
      scripts: processes(),
      causes: [],
      says: ['running and ready'],
    }),
    'dates a probe failure, and passes over one that the container has overcome': () => ({
      objects: [
        pod({ status: { conditions: [], containerStatuses: [runs('main', { ready: false, started: true })] } }),
        node,
        unhealthy(200, 'Startup'),
        unhealthy(300, 'Readiness'),
      ],
      causes: ['not-ready'],
      says: ['Readiness probe failed: refused (last reported 5 min ago)'],
      never: ['Startup'],
    }),
  });
});
