import {
  type History,
  type Life,
  type Waited,
  assertAt,
  expect,
  notChecked,
  podOf,
  premise,
  rules,
  scenario,
} from '../../helpers/scenario/index.js';
import { kubernetes } from '../sources.js';

const names = ['plain', 'fixed-uid', 'host-port'];

function replacementStarts(history: History, name: string): Waited & { life?: Life } {
  const old = podOf(history, name, 'old');
  premise(old.stopAsked, `${old.lane} was never replaced.`);
  return rules.podStarts(podOf(history, name, 'new'), old.stopAsked, {
    limitMs: old.periodMs + history.budgetMs('start'),
  });
}

export default scenario(
  'replace a static pod',
  { needs: ['static-pods', 'tool:curl'], disrupts: ['files'], seconds: 35, pods: 3 },
  async ({ node, watchFor }) => {
    const replace = async (name: string): Promise<void> => {
      const [fixedUid, hostPort] = [name === 'fixed-uid', name === 'host-port' ? await node.freePort() : undefined];
      const old = await node.staticPod({
        name,
        fixedUid,
        hostPort,
        version: 'old',
        onTerm: 'linger',
        graceSeconds: 20,
      });
      await old.ready();
      const portWorks = hostPort && (await node.whoAnswers(hostPort));
      // Under one uid the kubelet takes an edit for an update in place, so installers remove the file first.
      if (fixedUid) await old.remove().then(() => old.lifeOnce('term'));
      await old.replaceWith({ version: 'new', onTerm: 'exit' });
      await old.lifeOnceDead();
      await watchFor((history) => replacementStarts(history, name));
      if (portWorks) await node.whoAnswers(hostPort);
    };
    await Promise.all(names.map(replace));
  },
)
  .check(
    'static.replace-grace',
    'A replaced static pod gets its whole grace period, with or without a fixed uid.',
    {
      basis: 'I',
      source: kubernetes(104743),
      consequence: 'Every update of kube-apiserver cuts off the requests that it was draining.',
    },
    (_, history) => {
      for (const old of names.map((name) => podOf(history, name, 'old')))
        expect(old.life()).to.have.livedAfterTerm(old.periodMs, old.periodMs);
    },
  )
  .check(
    'static.replace-no-overlap',
    "A static pod's replacement starts only after the old pod has exited, and gets the old pod's host port where host ports work.",
    {
      basis: 'I',
      source: kubernetes(104743),
      consequence: "Both held the same name, so one's probes can be answered by the other.",
      fixed: { in: ['1.22.5', '1.23.0'], link: kubernetes(104743) },
    },
    (_, history) => {
      for (const name of names) {
        const [next] = podOf(history, name, 'new').lives();
        if (next) expect(next).to.have.startedAfter(podOf(history, name, 'old').life());
      }
      for (const name of names) expect(replacementStarts(history, name)).to.have.happened();
      const [before, after] = history.snapshots('host-port').map(({ shows }) => shows);
      premise(before, 'The host port was not tried.');
      if (!before.answeredBy) {
        notChecked('That it gets the host port, since host ports do not work here.');
        return 'No replacement overlapped.';
      }
      premise(after, 'The host port was not tried after the replacement.');
      assertAt(
        { lane: podOf(history, 'host-port', 'new').lane },
        after.answeredBy === 'main@new',
        `After the replacement the host port was answered by ${after.answeredBy ?? 'nothing'}.`,
      );
      return 'The new pod got the host port.';
    },
  );
