import { assert, expect, premise, scenario } from '../../helpers/scenario/index.js';
import { expectDataKept, expectRecovered, premiseRebooted } from '../../helpers/scenario/rebooted.js';
import { docs, nodeRestarts } from '../../helpers/scenario/sources.js';

const podsEach = 8;
const cutShort = 'The reboots stopped early, at a node that did not recover in time.';

export default scenario(
  'reboot every node in turn',
  {
    needs: ['other-node', 'tool:ip'],
    disrupts: ['reboot'],
    exclusive: 'cluster',
    seconds: 80,
    pods: podsEach + 4,
    creates:
      'on each worker Deployments, a DaemonSet and, if files may change, a static pod; Services; a claim and its volume',
  },
  async ({ everyNode, node, witness, volumes, traffic, health }) => {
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
    const [before] = stateful.lives().filter(({ container }) => container === 'main');
    premise(before, 'The stateful pod did not report.');
    const straysBefore = await Promise.all(workers.map((worker) => worker.strays()));
    const workloads = await health(everyNode);

    const reboots = [];
    for (const each of everyNode) {
      reboots.push(await each.reboot());
      if (!(await each.settled())) break;
    }

    const [last, own] = [reboots.at(-1), reboots.find((reboot) => reboot.node === node.name)];
    premise(last, 'No node was rebooted.');
    const [recovery, flowing, restarted] = await Promise.all([
      workloads.regained(last.upAt, reboots),
      senders.flowsAgain(last.upAt, `node/${last.node}`),
      own && stateful.runsAgain(own),
    ]);
    const strays = await Promise.all(workers.map((worker, index) => worker.straysGone(straysBefore[index] ?? [])));
    const keepsLeases = (await Promise.all(workers.map((worker) => worker.keepsLeases()))).every(Boolean);
    return {
      reboots,
      complete: reboots.length === everyNode.length,
      keepsLeases,
      recovery,
      flowing,
      senders: senders.podCount,
      data: restarted && { before, read: restarted.waited, after: restarted.life },
      lives: restarted?.lives ?? [],
      strays,
    };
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
    ({ reboots, complete, recovery }) => {
      premiseRebooted(reboots);
      const recovered = expectRecovered(recovery, reboots);
      premise(complete, cutShort);
      return `Rebooted ${reboots.map(({ node }) => node).join(', ')}. ${recovered}`;
    },
  )
  .check(
    'reboot.pod-network',
    'After it, every pod has its routes and reaches the API service, DNS, a Service and a pod on another node.',
    {
      basis: 'P',
      source: docs('concepts/services-networking/#the-kubernetes-network-model'),
      consequence: 'A pod reads Running and Ready and can reach nothing, for as long as its sandbox lasts.',
    },
    ({ reboots, complete, flowing, senders }) => {
      premiseRebooted(reboots);
      expect(flowing).to.have.happened();
      premise(complete, cutShort);
      return `All ${senders} pods sent real traffic.`;
    },
  )
  .check(
    'reboot.volume-data',
    'After it, data synced to a PVC is there, and it is writable.',
    {
      basis: 'P',
      source: nodeRestarts('impact-of-a-node-reboot'),
      consequence: 'A reboot loses data that the app was told is safe.',
    },
    ({ reboots, data }) => {
      premiseRebooted(reboots);
      premise(data, cutShort);
      expectDataKept(data);
      return 'The data was there, and more could be synced.';
    },
  )
  .check(
    'reboot.init-rerun',
    'After it, init containers run again, in order, before the app.',
    {
      basis: 'P',
      source: docs('concepts/workloads/pods/init-containers/#detailed-behavior'),
      consequence: 'The app starts without what its init containers set up in the old sandbox.',
    },
    ({ reboots, data, lives }) => {
      premiseRebooted(reboots);
      const app = data?.after;
      premise(app, 'The app did not start again.');
      const [first, second] = ['first', 'second'].map((name) =>
        lives.findLast(({ container, pod, start }) => container === name && pod === app.pod && start < app.start),
      );
      assert(
        first && second,
        `The app started without its init container "${first ? 'second' : 'first'}" running again.`,
      );
      expect(second).to.have.startedAfter(first);
      expect(app).to.have.startedAfter(second);
    },
  )
  .check(
    'reboot.no-leaks',
    'After it, leases and mounts come to match the live pods.',
    {
      basis: 'I',
      source: nodeRestarts('impact-of-a-node-reboot'),
      consequence: 'Each reboot loses an address a pod, until the node has none to give.',
    },
    ({ reboots, complete, keepsLeases, strays }) => {
      premiseRebooted(reboots);
      for (const gone of strays) expect(gone).to.have.happened();
      premise(complete, cutShort);
      return keepsLeases
        ? 'Leases, mounts and pod directories match.'
        : "Only mounts and pod directories were tested: this plugin's leases cannot be read, or a reboot wipes them.";
    },
  );
