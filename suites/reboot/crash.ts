import {
  type History,
  type Life,
  type Waited,
  expect,
  notChecked,
  podOf,
  premise,
  rules,
  scenario,
} from '../../helpers/scenario/index.js';
import { kubernetes, nodeRestarts } from '../sources.js';
import { expectReleasedIfCsi, sayIfLocal } from '../volumes.js';

/** The reader's start, from when it was made. */
function readerStarts(history: History): Waited & { life?: Life } {
  const reader = podOf(history, 'reader');
  const made = history.done('create').find(({ name }) => name === reader.name);
  premise(made, 'No pod read the volume afterwards.');
  return rules.podStarts(reader, made);
}

export default scenario(
  'kill a node, and delete a pod while it is down',
  {
    needs: ['other-node', 'abrupt-stop'],
    disrupts: ['reboot'],
    seconds: 28,
    pods: 6,
    creates: 'Deployments, Services, 2 claims and their volumes',
  },
  async ({ node, witness, volumes, traffic, health, watchFor }) => {
    const orphaned = await volumes.mounted({ name: 'orphaned' });
    const [senders, stateful, doomed] = await Promise.all([
      traffic([node], 2),
      volumes
        .durable()
        .then(({ name }) => witness.deploy({ name: 'stateful', claim: name, keepsData: true, needsRoute: true })),
      witness.start({ name: 'doomed', claim: orphaned.name, keepsData: true, graceSeconds: 5 }),
    ]);
    await orphaned.lookAtMounts();
    const workloads = await health([node]);
    const reboot = await node.reboot({ how: 'abrupt', whileDown: () => doomed.delete() });

    const readOrphaned = async (): Promise<void> => {
      await doomed.gone();
      await orphaned.released();
      await Promise.all([
        node.filesGone([doomed]),
        witness.create({ name: 'reader', claim: orphaned.name, keepsData: true }),
      ]);
      await watchFor(readerStarts);
    };
    await Promise.all([
      workloads.regained(reboot.upAt, [reboot]),
      senders.flowsAgain(reboot.upAt),
      stateful.runsAgain(reboot),
      readOrphaned(),
    ]);
  },
)
  .check(
    'reboot.abrupt-stop',
    'After a node is killed and started again, its workloads are healthy, their network works, and data synced to a PVC is there.',
    {
      basis: 'I',
      source: nodeRestarts('impact-of-a-node-reboot'),
      consequence: 'A power cut or a kernel panic needs a person to recover from.',
    },
    (_, history) => {
      const [reboot] = rules.reboots(history);
      const [before] = rules.livesOfWorkload(history, history.name('stateful'));
      premise(before && before.term === undefined, 'The pods were stopped in order, not killed.');
      expect(rules.trafficFlows(history, reboot.upAt)).to.have.happened();
      expect(rules.dataKept(before, rules.runsAgain(history, history.name('stateful'), reboot))).to.have.held();
      sayIfLocal(history, 'data');
      if (rules.keptKernel(reboot))
        notChecked('That synced data had reached the disk: a container node keeps its page cache.');
      return expect(rules.recovered(history, reboot.upAt, [reboot])).to.have.held();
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
    (_, history) => {
      const [reboot] = rules.reboots(history);
      const doomed = podOf(history, 'doomed');
      const [before] = doomed.heard;
      premise(
        before && before.term === undefined && (before.stopAsked ?? Infinity) < reboot.upAt,
        'The pod was not deleted while its node was down.',
      );
      const gone = rules.podGoes(doomed, { measure: 'boot to gone' });
      expect(gone).to.have.happened();
      expect(rules.filesGone([doomed], doomed.gone ?? history.now)).to.have.happened();
      premise(
        history.snapshots('files').some(({ shows }) => shows.length > 0),
        'No directory of any pod was found on the node.',
      );
      sayIfLocal(history, 'orphaned');
      const released = expectReleasedIfCsi(history, 'orphaned');
      expect(rules.dataKept(before, readerStarts(history))).to.have.held();
      return released;
    },
  );
