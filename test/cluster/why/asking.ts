// Asks `why`, and does as it says.
import { expect } from 'chai';
import { after, before, it } from 'mocha';
import { type Sources, causesOf, explain, formatExplanation } from '../../../helpers/diagnose/explain.js';
import type { Cause } from '../../../helpers/diagnose/explanation.js';
import type { KubeObject } from '../../../helpers/kube/objects.js';
import { notYet, waitFor } from '../../../helpers/kube/wait.js';
import { mochaHooks as clusterHooks, testCluster } from '../../support/test-cluster.js';
import { type Fixtures, openFixtures } from './fixtures.js';

export type Bench = Awaited<ReturnType<typeof openBench>>;
export type Cases = Record<string, (bench: Bench) => Promise<void>>;

/** A kubectl step needs `fixtures` to be on a control plane, which has kubectl and an administrator's credentials. */
export async function openBench(fixtures: Fixtures) {
  /** The explanation, once it names `cause` first and holds `words`: the cluster needs a moment to get stuck. */
  function named(
    object: KubeObject,
    cause: Cause,
    words: string | RegExp = '',
    sources: Sources = fixtures.sources,
  ): Promise<string> {
    return waitFor({ what: `the cause ${cause} ${words}`, limitMs: 90_000, everyMs: 2000 }, async () => {
      const explanation = await explain(sources, object, { limitMs: 20_000 });
      const text = formatExplanation(explanation);
      const holdsWords = typeof words === 'string' ? text.includes(words) : words.test(text);
      if (causesOf(explanation.finding)[0]?.cause !== cause || !holdsWords) return notYet(text);
      expect(explanation).to.include({ found: true, healthy: false });
      expect(text).to.match(/^Next: /m);
      if (process.env.PODLIFE_TEST_PRINT) console.log(`${text}\n`);
      return text;
    });
  }

  /** Pastes the command of that line into a shell, and gives what it prints. */
  function follow(text: string, label: 'Next' | 'Also' = 'Next'): Promise<string> {
    const line = new RegExp(`^${label}: .*`, 'm').exec(text)?.[0] ?? '';
    const [, onNode] = line.split(` On ${fixtures.node.name}: `);
    if (onNode) return fixtures.shell(onNode);
    const kubectl = /: (kubectl --context .*)/.exec(line)?.[1];
    if (!kubectl) throw new Error(`There is no command to follow in:\n${text}`);
    const asAdministrator = `export KUBECONFIG=$(mktemp); trap 'rm "$KUBECONFIG"' EXIT
      sed "s|kubernetes-admin@.*|$1|" /etc/kubernetes/admin.conf >"$KUBECONFIG"`;
    return fixtures.shell(`${asAdministrator}\n${kubectl}`, fixtures.context);
  }

  const withoutNode: Sources = { kube: fixtures.kube, node: async () => undefined };
  return { fixtures, shared: await fixtures.namespace('shared'), named, follow, withoutNode };
}

/** A bench on the control plane and one on a worker, which are open while the tests of this `describe` run. */
export function benchesOnTwoNodes(): Record<'controlPlane' | 'worker', Bench> {
  const benches = {} as Record<'controlPlane' | 'worker', Bench>;
  before(clusterHooks.beforeAll);
  before(async () => {
    benches.controlPlane = await openBench(await openFixtures(testCluster()));
    benches.worker = await openBench(await openFixtures(testCluster(), '!node-role.kubernetes.io/control-plane'));
  });
  after(async () => {
    await benches.worker?.fixtures.close();
    await benches.controlPlane?.fixtures.close();
  });
  after(clusterHooks.afterAll);
  return benches;
}

/** Starts every case at once, since they mostly wait, and makes each a test. */
export function sideBySide(cases: Cases, bench: () => Bench): void {
  const outcomes = new Map<string, Promise<PromiseSettledResult<void>[]>>();
  before(() => {
    for (const [title, run] of Object.entries(cases)) outcomes.set(title, Promise.allSettled([run(bench())]));
  });
  after(() => Promise.all(outcomes.values()));
  for (const title of Object.keys(cases)) {
    it(title, async () => {
      const [outcome] = await outcomes.get(title)!;
      if (outcome.status === 'rejected') throw outcome.reason;
    });
  }
}
