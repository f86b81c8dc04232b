/** Builds the record of a watch from a few lines. Times are in seconds, and what is at 0 was there when it began. */
import { WatchJudge, watchCheckIds } from '../../../helpers/watch/watch-judge.js';
import { ms, spec } from '../../support/history.js';
import { catalogue, headerOf } from '../rules/judging.js';

const budgets = { start: 20, removal: 20, boot: 20, recovery: 20 };
const begin = { formatVersion: 2, scenario: 'watch/cluster', repeat: 1, try: 1, prefix: '', budgets, at: 0 };

export const node = (at, more = {}) => ({
  ...{ type: 'node', at: ms(at), node: 'worker', ready: 'True' },
  ...{ bootId: 'a', kubelet: 'v1.34.3', runtime: 'containerd://1.7.24', ...more },
});

export const owner = (at, wanted, name = 'Deployment shop/web') => ({ type: 'owner', at: ms(at), name, wanted });

export function state(at, name, { deleting, gone, namespace = 'shop', uid = name, main = {}, ...more } = {}) {
  const container = { name: 'main', id: `c-${uid}`, is: 'running', restarts: 0, startedAt: -60_000, ...main };
  const status = { phase: 'Running', ready: true, node: 'worker', owner: 'Deployment shop/web', startedAt: -60_000 };
  return {
    ...{ type: 'object', kind: 'Pod', at: ms(at), name, namespace, uid, deleting, gone },
    state: { ...status, containers: [container], summary: 'Running', ...more },
  };
}

export const pod = (at, name, { spec: own = {}, ...more } = {}) => [
  { type: 'spec', at: ms(at), pod: name, uid: more.uid ?? name, spec: spec(own) },
  state(at, name, more),
];

export const deleting = (at, name, more = {}) => state(at, name, { deleting: true, graceSeconds: 10, ...more });

/** A pod with a period of 10 s is deleted, and goes as its container ends. */
export function stops(name, at, endsAt, { exitCode = 0, reason, graceSeconds = 10, skewMs = 0, ...more } = {}) {
  const main = { is: 'terminated', exitCode, reason, finishedAt: ms(endsAt) + skewMs };
  const end = { phase: exitCode === 0 ? 'Succeeded' : 'Failed', ready: false, main, graceSeconds, ...more };
  return [
    deleting(at, name, { graceSeconds, ...more }),
    deleting(endsAt + 0.5, name, end),
    deleting(endsAt + 0.6, name, { ...end, graceSeconds: 0, gone: true }),
  ];
}

export const endpoints = (at, ready, unready = [], more = {}) => ({
  ...{ type: 'endpoints', at: ms(at), service: 'shop/web', ready, unready, ...more },
});

export const drops = (times, why = 'refused') =>
  times.map((at) => ({
    ...{ type: 'requests', at: ms(at), port: 'http://shop/', from: ms(at), to: ms(at), served: 4 },
    dropped: [{ why, count: 1, from: ms(at), to: ms(at) }],
  }));

/** A Deployment of two ready pods behind a Service. */
export const web = (more = {}) => [owner(0, 2), pod(0, 'a', more), pod(0, 'b', more), endpoints(0, ['a', 'b'])];

export function newJudge(stack = undefined, found = undefined, removal = budgets.removal) {
  const header = headerOf(stack);
  const options = { scenarios: catalogue, ids: watchCheckIds(catalogue), found };
  return new WatchJudge(
    { ...header, judging: { ...header.judging, require: [] } },
    { ...begin, budgets: { ...budgets, removal } },
    options,
  );
}

export function watched(lines, { until = 200, stack = undefined, removal = undefined } = {}) {
  const found = [];
  const judge = newJudge(stack, (id) => found.push({ id, at: judge.cluster.now / 1000 }), removal);
  const ticks = Array.from({ length: until / 2 }, (_, index) => ({ type: 'tick', at: ms(2 * index + 2) }));
  const entries = [node(0), lines, { type: 'listed', at: 0 }, ticks].flat(Infinity);
  for (const entry of entries.sort((a, b) => (a.at ?? a.from) - (b.at ?? b.from))) judge.add(entry);
  judge.finish();
  const results = judge.results({ durationMs: ms(until), interrupted: false, errors: [] });
  const check = (id) => results.checks.find((each) => each.id === id);
  return { results, check, found, failed: results.checks.flatMap(({ id, verdict }) => (verdict === 'fail' ? id : [])) };
}
