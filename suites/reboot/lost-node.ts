import {
  type History,
  type PodHistory,
  expect,
  formatSeconds,
  podOf,
  premise,
  rules,
  scenario,
  seconds,
  skipUnless,
} from '../../helpers/scenario/index.js';
import { docs, kep } from '../sources.js';

/** The pod garbage collector, which may remove a lost node's pods, runs every 20 s. */
const collectedSeconds = 21;
/** How long the node is watched once it has started another pod. */
const watchedMs = 2000;

const member = (history: History): PodHistory => podOf(history, 'stateful-0');

export default scenario(
  'cut a node off, and then declare it dead',
  {
    needs: ['other-node', 'failover', 'tool:iptables'],
    disrupts: ['restart', 'reboot'],
    seconds: 120,
    pods: 2,
    creates: 'a StatefulSet and, where the node has no pods to lose, the out-of-service taint',
  },
  async ({ node, witness, otherNode, until, after, watchFor }) => {
    const stateful = await witness.stateful({ name: 'stateful', impatient: true, graceSeconds: 2 }, otherNode());
    const noCut = await node.whyNotUnreachable();
    skipUnless(noCut === undefined, noCut ?? '');
    const reconnect = await node.cutOffFromApi();
    await node.markedUnreachable();
    await until('the pod to be evicted', () => stateful.pods().some(({ stopAsked }) => stopAsked));
    await after(seconds(collectedSeconds));
    const noTaint = await node.whyNotOutOfService();
    if (noTaint !== undefined) {
      await reconnect();
      await node.worksAgain();
      return { noTaint };
    }

    let liftTaint = (): Promise<void> => Promise.resolve();
    const failOver = async (): Promise<void> => {
      liftTaint = await node.declareOutOfService();
      await watchFor((history) => rules.replaced(member(history)));
    };
    await node.reboot({ how: 'abrupt', whileDown: failOver });
    await Promise.all([reconnect(), liftTaint()]);
    await node.worksAgain();
    await after(watchedMs);
    return {};
  },
)
  .check(
    'reboot.at-most-one',
    "While its node is unreachable, a StatefulSet's pod is not started elsewhere.",
    {
      basis: 'P',
      source: docs('tasks/run-application/force-delete-stateful-set-pod/#statefulset-considerations'),
      consequence: 'Two members of a database hold one identity, and both write.',
    },
    (_, history) => {
      const pod = member(history);
      const [cut] = history.done('block-api');
      premise(cut && rules.unreachable(history, cut.node).at !== undefined, 'The node was never marked unreachable.');
      const evicted = pod.stopAsked;
      premise(evicted, 'The pod was never evicted, so nothing asked for another.');
      const until = history.operations('reboot')[0]?.sentAt ?? cut.undoneAt ?? history.now;
      expect(rules.heldItsPlace(pod, until)).to.have.held();
      premise(
        until - evicted.at >= seconds(collectedSeconds - 1),
        'The node was not cut off for long enough after the eviction.',
      );
      return `It ran on for ${formatSeconds(until - evicted.at)} after its eviction, and no other took its name.`;
    },
  )
  .check(
    'reboot.out-of-service',
    'Once a dead node has the out-of-service taint, its pods are replaced, and it does not run them when it returns.',
    {
      basis: 'P',
      source: kep('sig-storage/2268-non-graceful-shutdown'),
      consequence:
        'A StatefulSet stays a member short until someone forces the pod out, or has two when the node is back.',
    },
    ({ noTaint }, history) => {
      skipUnless(noTaint === undefined, noTaint ?? '');
      const pod = member(history);
      const [reboot] = rules.reboots(history);
      const [taint] = history.done('taint');
      premise(taint && taint.earliest >= reboot.downAt, 'The node was not tainted while it was down.');
      premise(pod.seen.length > 0 && (pod.gone?.at ?? Infinity) > taint.earliest, 'The pod had gone before the taint.');
      const replacement = rules.replaced(pod);
      expect(replacement).to.have.happened();
      premise((replacement.at ?? Infinity) < reboot.upAt, 'The node was back before the pod had been replaced.');
      premise(
        pod.heard.some(({ node }) => node !== reboot.node),
        'The replacement never reported.',
      );
      expect(rules.leftBehind(pod, reboot, history.now)).to.have.held();
      premise(rules.canariesStart(history)[0]?.at !== undefined, 'The node started no pod once it was back.');
    },
  );
