import { type Life, type Waited, expect, premise, scenario } from '../../helpers/scenario/index.js';
import { expectDataKept, expectRecovered, premiseRebooted } from '../../helpers/scenario/rebooted.js';
import { kubernetes, nodeRestarts } from '../../helpers/scenario/sources.js';

export default scenario(
  'kill a node, and delete a pod while it is down',
  {
    needs: ['other-node', 'abrupt-stop'],
    disrupts: ['reboot'],
    seconds: 45,
    pods: 6,
    creates: 'Deployments, Services, 2 claims and their volumes',
  },
  async ({ node, witness, volumes, traffic, health }) => {
    const orphaned = await volumes.local({ name: 'orphaned' });
    const [senders, stateful, doomed] = await Promise.all([
      traffic([node], 2),
      volumes
        .durable()
        .then(({ name }) => witness.deploy({ name: 'stateful', claim: name, keepsData: true, needsRoute: true })),
      witness.start({ name: 'doomed', claim: orphaned.name, keepsData: true, graceSeconds: 5 }),
    ]);
    const workloads = await health([node]);

    // The kubelet finds its volume's directory orphaned, and can fail one unmount of it as its housekeeping removes it.
    doomed.expectTeardownErrors();
    const reboot = await node.reboot({ how: 'abrupt', whileDown: () => doomed.delete() });

    const cleanedUp = async (): Promise<{ gone: Waited; files: Waited; read: Waited; after?: Life }> => {
      const gone = await doomed.gone({ from: reboot.upAt, measure: 'boot to gone' });
      const from = Date.now();
      const [files, reader] = await Promise.all([
        node.filesGone([doomed], orphaned.lane),
        witness.create({ name: 'reader', claim: orphaned.name, keepsData: true }),
      ]);
      const { started, life } = await reader.runs(from);
      return { gone, files, read: started, after: life };
    };
    const [recovery, flowing, restarted, deleted] = await Promise.all([
      workloads.regained(reboot.upAt, [reboot]),
      senders.flowsAgain(reboot.upAt, `node/${node.name}`),
      stateful.runsAgain(reboot),
      cleanedUp(),
    ]);
    return {
      reboot,
      recovery,
      flowing,
      data: { before: stateful.lives()[0], read: restarted.waited, after: restarted.life },
      deleted: { ...deleted, before: doomed.lives()[0] },
    };
  },
)
  .check(
    'reboot.abrupt-stop',
    'Health, network and data also hold when the node is killed.',
    {
      basis: 'I',
      source: nodeRestarts('impact-of-a-node-reboot'),
      consequence: 'A power cut or a kernel panic needs a person to recover from.',
    },
    ({ reboot, recovery, flowing, data: { before, ...data } }) => {
      premiseRebooted([reboot]);
      premise(before && before.term === undefined, 'The pods were stopped in order, not killed.');
      expect(flowing).to.have.happened();
      expectDataKept({ before, ...data });
      return expectRecovered(recovery, [reboot]);
    },
  )
  .check(
    'reboot.deleted-while-down',
    "A pod deleted while its node was down is cleaned up, and its volume's data survives.",
    {
      basis: 'I',
      source: kubernetes(60987),
      consequence: 'The node keeps an orphaned directory for ever, or wipes a volume in removing it.',
    },
    ({ reboot, deleted: { before, gone, files, ...data } }) => {
      premiseRebooted([reboot]);
      premise(
        before && before.term === undefined && (before.stopAsked ?? Infinity) < reboot.upAt,
        'The pod was not deleted while its node was down.',
      );
      expect(gone).to.have.happened();
      expect(files).to.have.happened();
      expectDataKept({ before, ...data });
    },
  );
