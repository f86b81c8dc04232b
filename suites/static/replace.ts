import { assert, expect, scenario, seconds } from '../../helpers/scenario/index.js';
import { kubernetes } from '../../helpers/scenario/sources.js';

const graceSeconds = 20;

export default scenario(
  'replace a static pod',
  { needs: ['static-pods', 'tool:curl'], disrupts: ['files'], seconds: 35, pods: 3 },
  ({ node }) =>
    Promise.all(
      [{ name: 'plain' }, { name: 'fixed-uid', fixedUid: true }, { name: 'host-port', hostPort: node.freePort() }].map(
        async (kind) => {
          const old = await node.staticPod({ ...kind, version: 'old', onTerm: 'linger', graceSeconds });
          await old.ready();
          const portBefore = kind.hostPort && (await node.whoAnswers(kind.hostPort));
          // Under one uid the kubelet takes an edit for an update in place, so installers remove the file first.
          if (kind.fixedUid) await old.remove().then(() => old.lifeOnce('term'));
          const next = await old.replaceWith({ version: 'new', onTerm: 'exit' });
          const oldLife = await old.lifeOnceDead();
          const { started, life } = await next.runs(oldLife.stopAsked ?? 0);
          return {
            old: oldLife,
            started,
            next: life,
            port: portBefore ? { answeredBy: await node.whoAnswers(kind.hostPort) } : undefined,
          };
        },
      ),
    ),
)
  .check(
    'static.replace-grace',
    'A replaced static pod gets its whole grace period, with or without a fixed uid.',
    {
      basis: 'I',
      source: kubernetes(104743),
      consequence: 'Every update of kube-apiserver cuts off the requests that it was draining.',
    },
    (pairs) =>
      pairs.forEach(({ old }) => expect(old).to.have.livedAfterTerm(seconds(graceSeconds), seconds(graceSeconds))),
  )
  .check(
    'static.replace-no-overlap',
    'Its replacement starts only after it has exited, and gets its host port where host ports work.',
    {
      basis: 'I',
      source: kubernetes(104743),
      consequence: "Both held the same name, so one's probes can be answered by the other.",
      fixed: { in: ['1.22.5', '1.23.0'], link: kubernetes(104743) },
    },
    (pairs) => {
      for (const { old, started, next, port } of pairs) {
        if (next) expect(next).to.have.startedAfter(old);
        expect(started).to.have.happened();
        assert(
          !port || port.answeredBy === 'main@new',
          `After the replacement the host port was answered by ${port?.answeredBy ?? 'nothing'}.`,
        );
      }
      return pairs.some(({ port }) => port)
        ? 'The new pod got the host port.'
        : 'Host ports do not work here, so that part was not judged.';
    },
  );
