import { describe } from 'mocha';
import { answers, warning } from './fake-cluster.js';
import { node, pod, runs } from './pods.js';

describe("why, of a container's own words", () => {
  const unready = (status) => ({ conditions: [], containerStatuses: [{ ...runs('main'), ready: false, ...status }] });
  const failedProbe = (output) =>
    warning('web', 'Unhealthy', `Readiness probe failed: ${output}`, { container: 'main', age: 1 });
  const startError = { terminated: { reason: 'StartError', exitCode: 128, message: 'exec: "/nope": no such file' } };

  answers({
    "quotes neither a URL's password nor one of the pod's environment": () => ({
      objects: [
        pod({ main: { env: [{ name: 'DB_PASS', value: 'open-sesame' }] }, status: unready({}) }),
        node,
        failedProbe('redis://:canary@cache refused open-sesame'),
      ],
      causes: ['not-ready'],
      says: ['redis://:[redacted]@cache refused [redacted]'],
    }),
    'quotes the runtime on a command that could not start, which has no log': () => ({
      objects: [
        pod({
          status: unready({
            restartCount: 3,
            state: { waiting: { reason: 'CrashLoopBackOff' } },
            lastState: startError,
          }),
        }),
        node,
      ],
      causes: ['container'],
      says: ['cannot start: exec: "/nope": no such file'],
      never: ['logs'],
    }),
  });
});
