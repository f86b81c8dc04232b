import { expect } from 'chai';
import { describe, it } from 'mocha';
import { isRestartedAfter } from '../../../helpers/diagnose/pod/restart-policy.js';
import { answers, warning } from './fake-cluster.js';
import { exited, killing, node, pod, runs } from './pods.js';

const rule = (operator, values, action = 'Restart') => ({ action, exitCodes: { operator, values } });
const never = (...restartPolicyRules) => ({ restartPolicy: 'Never', restartPolicyRules });

describe("a container's restart", () => {
  const cases = [
    ['Always', {}, [0, 1, 42]],
    ['OnFailure', {}, [1, 42]],
    ['Never', {}, []],
    ['Always', { restartPolicy: 'Never' }, []],
    ['Always', { restartPolicy: 'OnFailure' }, [1, 42]],
    ['Never', { restartPolicy: 'Always' }, [0, 1, 42]],
    ['Always', never(rule('In', [42])), [42]],
    ['Never', never(rule('NotIn', [0, 1])), [42]],
    ['Never', never(rule('In', [0]), rule('In', [42], 'RestartAllContainers')), [0, 42]],
    ['Never', { restartPolicy: 'OnFailure', restartPolicyRules: [rule('In', [0])] }, [0, 1, 42]],
  ];
  for (const [restartPolicy, main, codes] of cases)
    it(`under ${restartPolicy}, with ${JSON.stringify(main)}, follows the exit codes [${codes}]`, () => {
      const subject = pod({ spec: { restartPolicy }, main });
      expect([0, 1, 42].filter((code) => isRestartedAfter(subject, 'main', code))).to.deep.equal(codes);
    });
});

describe('why, of containers with their own restart policy', () => {
  const pair = (restartPolicy, main, containerStatuses, { proxy = {}, conditions = [] } = {}) =>
    pod({
      spec: {
        restartPolicy,
        containers: [
          { name: 'main', ...main },
          { name: 'proxy', ...proxy },
        ],
      },
      status: { conditions, containerStatuses },
    });
  const unhealthy = warning('web', 'Unhealthy', 'Liveness probe failed: refused', { container: 'main', age: 6 });
  const resets = never(rule('In', [42], 'RestartAllContainers'));
  const lastState = { terminated: { reason: 'RestartingAllContainers', exitCode: 137 } };
  const removed = (name) => ({
    name,
    restartCount: 1,
    state: { waiting: { reason: 'RestartingAllContainers' } },
    lastState,
  });

  answers({
    'says that one will not be restarted, in a pod whose policy is Always': () => ({
      objects: [pair('Always', never(), [exited('main', 3), runs('proxy')]), node],
      causes: ['not-restarted'],
      says: ['main failed with exit code 3', 'its own restartPolicy is Never.'],
    }),
    'does not take one whose rules have stopped matching for a crash loop': () => ({
      objects: [
        pair('Always', never(rule('In', [42])), [{ ...exited('main', 3), restartCount: 2 }, runs('proxy')]),
        node,
      ],
      causes: ['not-restarted'],
      says: ['none of its restartPolicyRules matches'],
    }),
    'takes one that a rule keeps restarting for a crash loop': () => ({
      objects: [
        pair('Never', never(rule('In', [42])), [{ ...exited('main', 42), restartCount: 2 }, runs('proxy')]),
        node,
      ],
      causes: ['crash-loop'],
      says: ['last exit code 42'],
    }),
    'does not advise deleting a pod whose container is about to be restarted': () => ({
      objects: [pair('Never', never(rule('In', [42])), [exited('main', 42), runs('proxy')]), node],
      causes: ['not-ready'],
      says: [],
      never: ['keeps the pod running'],
    }),
    'does not advise waiting for one that is always restarted': () => ({
      objects: [pair('Never', {}, [exited('main'), runs('proxy')], { proxy: { restartPolicy: 'Always' } }), node],
      causes: ['sidecar'],
      says: ['With its own restartPolicy of Always, proxy will never end'],
    }),
    "names the probe that stops one under Never, whatever the pod's policy": () => ({
      objects: [pod({ main: never() }), node, killing(5), unhealthy],
      causes: ['probe', 'grace-period'],
      says: ['liveness probe failed: refused', 'It will not be restarted'],
    }),
    'leaves it to the exit code where the probed one has rules': () => ({
      objects: [pod({ main: never(rule('In', [137])) }), node, killing(5), unhealthy],
      causes: ['probe', 'grace-period'],
      says: ['only if its exit code matches'],
    }),
    'says that one under Always is restarted, in a pod whose policy is Never': () => ({
      objects: [
        pod({ spec: { restartPolicy: 'Never' }, main: { restartPolicy: 'Always' } }),
        node,
        killing(5, 'Container main failed liveness probe, will be restarted'),
      ],
      causes: ['probe', 'grace-period'],
      says: ['It will be restarted.'],
    }),
    'names the exit that restarts all containers, and promises them no grace period': () => ({
      objects: [pair('Never', {}, [runs('main'), exited('proxy', 42)], { proxy: resets }), node, killing(1, 'killing')],
      causes: ['restart-all'],
      says: ['with no grace period: proxy exited with 42', '-c proxy'],
      never: ['KILL comes'],
    }),
    'names the container with the rule once all have been removed': () => ({
      objects: [pair('Never', resets, [removed('main'), removed('proxy')]), node],
      causes: ['restart-all'],
      says: ['main exited, which matches a RestartAllContainers rule'],
    }),
    'sees a pod that keeps restarting all its containers': () => ({
      objects: [
        pod({ main: resets, status: { containerStatuses: [runs('main', { age: 5, restartCount: 4, lastState })] } }),
        node,
      ],
      causes: ['restart-all'],
      says: ['yet again'],
    }),
    'passes over such restarts once the pod has settled': () => ({
      objects: [
        pod({ main: resets, status: { containerStatuses: [runs('main', { restartCount: 4, lastState })] } }),
        node,
      ],
      causes: [],
      says: ['running and ready'],
    }),
  });
});
