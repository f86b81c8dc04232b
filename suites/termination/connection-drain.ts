import {
  assertAt,
  expect,
  marksOf,
  podOf,
  premise,
  rules,
  scenario,
  seconds,
  timeOf,
} from '../../helpers/scenario/index.js';
import { docs } from '../sources.js';

/** Requests come ten a second, so a pod that has had none for this long is out of the Service. */
const quietMs = 1000;

export default scenario(
  'stop pods that are serving requests',
  { seconds: 40, pods: 7 },
  async ({ witness, service, urlOf, until }) => {
    const inFlight = async (): Promise<void> => {
      const server = await witness.start({ name: 'slow', serves: true, exitSeconds: 10 });
      const client = await witness.start({
        name: 'waiting',
        request: await urlOf(server, '/cgi-bin/answer?after-term=5'),
      });
      await server.lifeOnce('request-start');
      await server.delete();
      await server.lifeOnceDead();
      await client.lifeAfter(2);
    };

    const servers = await witness.deploy({ name: 'web', ready: 'always', preStop: { exec: 10 } }, 2);
    const client = await witness.start({ name: 'load', load: (await service(servers.selector)).url });
    await until(
      'both pods to have served a request',
      () => new Set(client.lives().flatMap((life) => marksOf(life, 'served').map(({ detail }) => detail))).size === 2,
    );
    await Promise.all([inFlight(), servers.rollOut()]);
    await client.lifeAfter(1);
  },
).check(
  'termination.connection-drain',
  "A request in flight to a deleted pod completes, and a rolling update drops no request, given a preStop delay that outlasts the endpoint's removal.",
  {
    basis: 'I',
    source: docs('tutorials/services/pods-and-endpoint-termination-flow/'),
    consequence: 'Users see errors at every deployment.',
  },
  (_, history) => {
    const server = podOf(history, 'slow').needsPeriod(seconds(15)).life();
    const servers = rules
      .podsOf(history, history.name('web'))
      .flatMap((pod) => pod.asAsked().needsPeriod(seconds(15)).lives());
    const [client, load] = [podOf(history, 'waiting').life(), podOf(history, 'load').life()];
    premise(
      (timeOf(server, 'request-start') ?? Infinity) < (server.term ?? -Infinity),
      'No request was in flight at TERM.',
    );
    if (timeOf(client, 'served') === undefined) {
      premise(server.death !== undefined, 'The server was not watched until its death.');
      assertAt(
        { lane: server.lane, from: server.term, to: server.death },
        false,
        `A request in flight at TERM was never answered. ${marksOf(client, 'dropped')[0]?.detail ?? ''}`.trim(),
      );
    }

    const rollout = rules.rollsOut(history, history.name('web'));
    expect(rollout).to.have.happened();
    const served = marksOf(load, 'served');
    const dropped = marksOf(load, 'dropped').filter(({ at }) => at > (rollout.fromEarliest ?? rollout.from));
    const old = servers.filter(({ start }) => start < (rollout.fromEarliest ?? rollout.from));
    premise(old.length > 0 && old.every(({ term }) => term !== undefined), 'The old pods were not stopped by TERM.');
    if (dropped.length > 0) {
      const stillServing = old.some(({ pod, term = 0 }) =>
        served.some(({ detail, at }) => detail === pod && at > term - quietMs),
      );
      premise(!stillServing, "The endpoint's removal outlasted the preStop delay, so requests had to be dropped.");
      premise(
        [load, ...servers].every(({ stalls }) => stalls.every(({ to }) => to < rollout.from)),
        'The machine stalled during the update.',
      );
      premise(!rollout.outageMs, 'The API did not answer during the update, so the endpoints could not follow it.');
    }
    expect(dropped.map(({ detail }) => detail)).to.have.none(
      'Requests were dropped during the rolling update',
      ...dropped.map(({ at }) => ({ lane: load.lane, from: at })),
    );
    premise(
      served.some(({ detail }) => !old.some(({ pod }) => pod === detail)),
      'No request reached a new pod.',
    );
    const requests = new Map(served.map(({ detail, count = 1 }) => [detail, count]));
    return `The request in flight completed, and all ${[...requests.values()].reduce((a, b) => a + b)} requests were served.`;
  },
);
