/** What an application owes, whatever is done to its cluster. Each is judged by the file of its name. */
import { podLifecycle } from '../sources.js';

export const applicationChecks = {
  stopsOnTerm: {
    id: 'watch.stops-on-term',
    guarantee: 'No container has to be killed at the end of its grace period.',
    source: podLifecycle('pod-termination-flow'),
    consequence: 'It loses the work that it has in hand, and each drain waits out its whole grace period.',
    heading: 'Containers did not exit on TERM',
  },
  staysServed: {
    id: 'watch.stays-served',
    guarantee: 'A Service that had several ready endpoints never has none, and no request of a probe is dropped.',
    consequence: 'Its clients see errors.',
    heading: 'Requests could not be served',
  },
  recovers: {
    id: 'watch.recovers',
    guarantee: 'Each workload that lost a ready pod is ready again, within the recovery budget.',
    consequence: 'It runs below strength, or not at all, until a person notices.',
    heading: 'Workloads did not recover',
  },
};

export type ApplicationCheck = (typeof applicationChecks)[keyof typeof applicationChecks];
