import { describe } from 'mocha';
import { answers, event, warning } from './fake-cluster.js';
import { deletion, exited, killing, node, pod, processes, ready, runs } from './pods.js';

describe('why, of a deleted pod whose containers run', () => {
  const hooked = (preStop: object) => pod({ metadata: deletion(20, 3600), main: { lifecycle: { preStop } } });
  const exec = { exec: { command: ['sh', '-c', 'drain'] } };
  const app: Parameters<typeof processes>[0] = ['main', 10, 1, 1000, 'app'];
  const two = () => pod({ metadata: deletion(35, 70), status: { containerStatuses: [runs('quick'), runs('main')] } });
  const withToken = (expirationSeconds: number) =>
    pod({
      metadata: deletion(4000, 9000),
      spec: { volumes: [{ name: 'id', projected: { sources: [{ serviceAccountToken: { expirationSeconds } }] } }] },
    });

  answers({
    'names a hook that still runs, though its shell has replaced itself': () => ({
      objects: [hooked(exec), node, killing(20)],
      scripts: processes(app, ['main', 20, 1, 20, 'drain --password=hunter2'], ['main', 21, 20, 5, 'sleep 9']),
      causes: ['prestop-hook'],
      says: ['no TERM has been sent', /^Next: .* On n1: kill -KILL 20 21$/m],
      never: ['exits on TERM', 'hunter2'],
    }),
    'takes no later shell for the hook': () => ({
      objects: [hooked(exec), node, killing(20)],
      scripts: processes(app, ['main', 30, 1, 2, 'bash']),
      causes: ['grace-period'],
      says: [/On n1: kill -KILL 10$/],
    }),
    'says that it cannot see a hook without the node': () => ({
      objects: [hooked(exec), node],
      causes: ['prestop-hook'],
      says: ['Whether it has ended cannot be seen'],
    }),
    'knows that a hook which failed has ended': () => ({
      objects: [hooked(exec), node, warning('web', 'FailedPreStopHook', 'PreStopHook failed', { container: 'main' })],
      causes: ['grace-period'],
      says: ['inside its grace period'],
    }),
    'counts down a sleep hook': () => ({
      objects: [hooked({ sleep: { seconds: 50 } }), node],
      causes: ['prestop-hook'],
      says: [/Wait (2\d|30) s/],
    }),
    'knows that a sleep hook has ended': () => ({
      objects: [hooked({ sleep: { seconds: 5 } }), node],
      causes: ['grace-period'],
      says: ['Wait 60 min'],
    }),
    'believes the node over a frozen status': () => ({
      objects: [two(), node],
      scripts: processes(app),
      causes: ['grace-period'],
      says: ['Still running: main.', 'still says running: quick'],
    }),
    'does not vouch for a frozen status': () => ({
      objects: [two(), node],
      causes: ['grace-period'],
      says: ['Last reported running: quick, main'],
      never: ['Still running'],
    }),
    'does not suspect the kubelet when a second delete put the timestamp in the past': () => ({
      objects: [pod({ metadata: deletion(30, 2) }), node, killing(30)],
      causes: ['grace-period'],
      says: ['keeps to the 60 s'],
      never: ['see that the kubelet'],
    }),
    'suspects it once even the first period is over': () => ({
      objects: [pod({ metadata: deletion(100, 2) }), node, killing(100)],
      causes: ['unknown'],
      says: ['see that the kubelet'],
    }),
    'names a preemption by the scheduler': () => ({
      objects: [
        pod({
          metadata: deletion(5, 60),
          status: {
            conditions: [
              ...ready.conditions,
              { type: 'DisruptionTarget', status: 'True', reason: 'PreemptionByScheduler', message: 'to make room' },
            ],
          },
        }),
        node,
        event('web', 'Scheduled', 'assigned'),
      ],
      causes: ['preempted', 'grace-period'],
      says: ['to make room'],
    }),
    'says that a token has expired': () => ({
      objects: [withToken(600), node],
      causes: ['grace-period', 'stale-token'],
      says: ['volume id lasts 10 min'],
    }),
    'knows that the default token lasts': () => ({
      objects: [withToken(3607), node],
      causes: ['grace-period'],
      says: ['inside its grace period'],
    }),
    'does not yet advise removing a finalizer': () => ({
      objects: [pod({ metadata: { ...deletion(5, 60), finalizers: ['a/b'] } }), node],
      causes: ['finalizer', 'grace-period'],
      says: [/^Next: Wait/m],
      never: ['patch'],
    }),
    'says that the network is next once all have exited': () => ({
      objects: [pod({ metadata: deletion(5, 60), status: { containerStatuses: [exited('main')] } }), node],
      causes: ['retry'],
      says: ['has yet to tear down its network'],
    }),
  });
});
