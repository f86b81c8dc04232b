import {
  type History,
  type Life,
  type Waited,
  assertAt,
  expect,
  premise,
  rules,
  scenario,
  skipUnless,
} from '../../helpers/scenario/index.js';
import { docs, nodeRestarts } from '../sources.js';
import { sayIfLocal } from '../volumes.js';

const podsEach = 6;
const cutShort = 'The reboots stopped early, at a node that did not recover in time.';

function lastUp(history: History): number {
  return Math.max(...rules.reboots(history).map(({ upAt }) => upAt));
}

/** `planned` is how many nodes the scenario set out to reboot. */
function premiseComplete(history: History, planned: number): void {
  premise(rules.reboots(history).length === planned, cutShort);
}

function statefulRunsAgain(history: History): Waited & { life?: Life } {
  const reboot = rules.reboots(history).find(({ node }) => node === history.begin.node);
  premise(reboot, cutShort);
  return rules.runsAgain(history, history.name('stateful'), reboot);
}

export default scenario(
  'reboot every node in turn',
  {
    needs: ['other-node', 'tool:ip'],
    disrupts: ['reboot'],
    exclusive: 'cluster',
    setsUpEarly: true,
    shares: 'control-plane-reboot',
    seconds: 80,
    pods: podsEach + 4,
    creates:
      'on each worker Deployments, a DaemonSet and, if files may change, a static pod; Services; a claim and its volume',
  },
  async ({ everyNode, node, witness, volumes, traffic, health, othersEnded }) => {
    const workers = everyNode.filter(({ isWorker }) => isWorker);
    const init = ['first', 'second'].map((name) => ({ name, runSeconds: 1 }));
    const [senders, stateful] = await Promise.all([
      traffic(workers, podsEach),
      volumes.durable().then(({ name }) => witness.deploy({ name: 'stateful', claim: name, keepsData: true, init })),
      witness.everywhere(
        { name: 'daemon', needsRoute: true },
        workers.map(({ name }) => name),
      ),
      node.staticPodIfAllowed({ name: 'static', version: 'only', needsRoute: true }),
    ]);
    await othersEnded();
    await Promise.all(workers.map((worker) => worker.strays()));
    const workloads = await health(everyNode);

    // The pod with init containers takes longest to come back, so its node is the first worker to go.
    const turnOf = ({ name, isWorker }: (typeof everyNode)[number]): number =>
      !isWorker ? 0 : name === node.name ? 1 : 2;
    const reboots = [];
    for (const each of everyNode.toSorted((a, b) => turnOf(a) - turnOf(b))) {
      reboots.push(await each.reboot());
      if (!(await each.settled())) break;
    }

    const upAt = Math.max(...reboots.map((reboot) => reboot.upAt));
    const own = reboots.find((reboot) => reboot.node === node.name);
    await Promise.all([workloads.regained(upAt, reboots), senders.flowsAgain(upAt), own && stateful.runsAgain(own)]);
    await Promise.all(workers.map((worker) => worker.straysGone()));
    return { planned: everyNode.length };
  },
)
  .check(
    'reboot.pods-healthy',
    'After a rolling reboot of every node, each workload that was healthy regains its ready count and keeps it, with no crash loop.',
    {
      basis: 'P',
      source: nodeRestarts('impact-of-a-node-reboot'),
      consequence: 'Routine patching leaves workloads down until someone deletes their pods.',
    },
    ({ planned }, history) => {
      const reboots = rules.reboots(history);
      const recovered = expect(rules.recovered(history, lastUp(history), reboots)).to.have.held();
      premiseComplete(history, planned);
      return `Rebooted ${reboots.map(({ node }) => node).join(', ')}. ${recovered}`;
    },
  )
  .check(
    'reboot.pod-network',
    'After a rolling reboot, every pod has its routes and reaches the API service, DNS, a Service and a pod on another node.',
    {
      basis: 'P',
      source: docs('concepts/services-networking/#the-kubernetes-network-model'),
      consequence: 'A pod reads Running and Ready and can reach nothing, for as long as its sandbox lasts.',
    },
    ({ planned }, history) => {
      expect(rules.trafficFlows(history, lastUp(history))).to.have.happened();
      premiseComplete(history, planned);
      return `All ${rules.senders(history).reduce((total, { replicas }) => total + replicas, 0)} pods sent real traffic.`;
    },
  )
  .check(
    'reboot.volume-data',
    "After a node's reboot, data synced to a PVC is there, and the volume is writable.",
    {
      basis: 'P',
      source: nodeRestarts('impact-of-a-node-reboot'),
      consequence: 'A reboot loses data that the app was told is safe.',
    },
    (_, history) => {
      const after = statefulRunsAgain(history);
      const before = rules
        .livesOfWorkload(history, history.name('stateful'))
        .find(({ container }) => container === 'main');
      expect(rules.dataKept(before, after)).to.have.held();
      sayIfLocal(history, 'data');
      return 'The data was there, and more could be synced.';
    },
  )
  .check(
    'reboot.init-rerun',
    "After a node's reboot, a pod's init containers run again, in order, before the app.",
    {
      basis: 'P',
      source: docs('concepts/workloads/pods/init-containers/#detailed-behavior'),
      consequence: 'The app starts without what its init containers set up in the old sandbox.',
    },
    (_, history) => {
      const { life: app, from: upAt } = statefulRunsAgain(history);
      premise(app, 'The app did not start again.');
      const { askedAt = 0 } = rules.reboots(history).find((reboot) => reboot.upAt === upAt) ?? {};
      const pod = rules
        .podsOf(history, history.name('stateful'))
        .find(({ name }) => name === app.pod)
        ?.asAsked();
      const [first, second] = ['first', 'second'].map((name) =>
        pod?.lives(name).findLast(({ start }) => start > askedAt && start < app.start),
      );
      assertAt(
        { lane: app.lane, from: app.start },
        first && second,
        `The app started without its init container "${first ? 'second' : 'first'}" running again.`,
      );
      expect(second).to.have.startedAfter(first);
      expect(app).to.have.startedAfter(second);
    },
  )
  .check(
    'reboot.no-leaks',
    "After a node's reboot, its address leases and mounts come to match its live pods.",
    {
      basis: 'I',
      source: nodeRestarts('impact-of-a-node-reboot'),
      consequence: 'Each reboot loses an address a pod, until the node has none to give.',
    },
    ({ planned }, history) => {
      rules.reboots(history);
      const looks = history.snapshots('holdings');
      for (const node of new Set(looks.map(({ subject }) => subject)))
        expect(rules.straysGone(history, node)).to.have.happened();
      premiseComplete(history, planned);
      premise(
        looks.some(({ shows }) => shows.files.length > 0),
        'No directory of any pod was found on a node.',
      );
      const { leases } = looks.map(({ shows }) => shows.network).find((network) => network.leases !== 'kept') ?? {};
      skipUnless(
        leases === undefined,
        `Needs leases that can be read and that outlive a reboot, as host-local's on a disk do. Here they are ${leases ?? ''}. Mounts and pod directories did match.`,
      );
      skipUnless(
        looks.some(({ shows }) => shows.network.things.some((thing) => thing.startsWith('lease '))),
        'Needs leases that can be read, and none of a live pod was found. Mounts and pod directories did match.',
      );
      return 'Leases, mounts and pod directories match.';
    },
  );
