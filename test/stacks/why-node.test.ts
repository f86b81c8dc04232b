// Public bugs in which the API and the node disagree. Each cure that `why` gives is followed.
import { expect } from 'chai';
import { describe, it } from 'mocha';
import { explain } from '../../helpers/diagnose/explain.js';
import { ref } from '../../helpers/kube/objects.js';
import { benchesOnTwoNodes, sideBySide } from '../cluster/why/asking.js';
import { deafContainer } from '../cluster/why/fixtures.js';

const brief = { terminationGracePeriodSeconds: 1 };
const statusOf = (pod) => pod?.status?.containerStatuses?.[0];

describe('why, where only the node has the cause', () => {
  const benches = benchesOnTwoNodes();

  sideBySide(
    {
      async 'names a shim that has been stopped'({ fixtures, shared, named, follow }) {
        const pod = await fixtures.ready(await fixtures.pod(shared, 'hung', { spec: brief }));
        const shim = await fixtures.shell('ps -o ppid= -p "$(pgrep -of "^sh -c .* $1$")"', `${fixtures.id}-hung`);
        await fixtures.shell('grep -q containerd-shim "/proc/$1/comm"; kill -STOP "$1"', shim);
        await fixtures.kube.delete(pod);
        await follow(await named(pod, 'shim', `process ${shim} `));
        await fixtures.gone(pod);
      },

      async "names a UDP flow to a Service's last pod"({ fixtures: { node: podNode } }) {
        // The client is on another node. On the pod's own, the kernel drops the flow with the pod's interface.
        const { fixtures, named, follow } = benches.controlPlane;
        const namespace = await fixtures.namespace('udp');
        const pod = await fixtures.create({
          ...ref('Pod', 'statsd', namespace),
          metadata: { name: 'statsd', namespace, labels: { app: 'statsd' } },
          spec: {
            ...brief,
            nodeName: podNode.name,
            containers: [{ name: 'main', image: fixtures.witnessImage, ...deafContainer }],
          },
        });
        const ports = [{ port: 8125, protocol: 'UDP' }];
        const service = await fixtures.create({
          ...ref('Service', 'statsd', namespace),
          spec: { selector: { app: 'statsd' }, ports },
        });
        const { podIP } = (await fixtures.ready(pod)).status;
        const send = 'exec 3>"/dev/udp/$0/8125"; while sleep 0.5; do echo x >&3; done';
        await fixtures.start('/', 'bash', '-c', send, service.spec.clusterIP);
        await fixtures.shell(
          'for _ in $(seq 30); do conntrack -L -p udp --reply-src "$1" | grep -q . && exit; sleep 1; done; exit 1',
          podIP,
        );
        await fixtures.kube.delete(pod);
        await fixtures.gone(pod);
        await follow(await named(ref('Namespace', namespace), 'stale-flow', podIP));
        const { finding } = await explain(fixtures.sources, ref('Namespace', namespace));
        expect(JSON.stringify(finding)).not.to.include('stale-flow');
      },

      async "names a memory limit that a resize did not bring to the pod's cgroup"({ fixtures, shared, named }) {
        const withLimit = (memory) => ({
          command: [
            'sh',
            '-c',
            'sleep 1; dd if=/dev/zero of=/dev/null bs=48M count=1 && touch /tmp/up && exec sleep 999',
          ],
          resources: { limits: { memory } },
          readinessProbe: { exec: { command: ['test', '-e', '/tmp/up'] }, periodSeconds: 2 },
        });
        const pod = await fixtures.pod(shared, 'hungry', { container: withLimit('24Mi'), spec: brief });
        await fixtures.until(pod, 'to back off', (now) => statusOf(now)?.state.waiting?.reason === 'CrashLoopBackOff');
        const resources = { requests: { memory: '128Mi' }, limits: { memory: '128Mi' } };
        await fixtures.kube.request(`${await fixtures.kube.pathOf(pod)}/resize`, {
          method: 'PATCH',
          contentType: 'application/strategic-merge-patch+json',
          body: { spec: { containers: [{ name: 'main', resources }] } },
        });
        await benches.controlPlane.follow(await named(pod, 'memory-limit', 'allows 24Mi'));
        await fixtures.ready(await fixtures.pod(shared, 'hungry', { container: withLimit('128Mi'), spec: brief }));
      },

      async 'names the pod that a StatefulSet keeps from a template that was rolled back'({ fixtures, shared, named }) {
        const set = await fixtures.workload('StatefulSet', shared, 'db', {
          container: { imagePullPolicy: 'Never' },
          spec: brief,
        });
        const pod = ref('Pod', 'db-0', shared);
        const setImage = (value) =>
          fixtures.kube.patch(
            set,
            [{ op: 'replace', path: '/spec/template/spec/containers/0/image', value }],
            'application/json-patch+json',
          );
        await fixtures.ready(pod);
        await setImage('podlife.invalid/missing');
        await fixtures.until(pod, 'to break', (now) => statusOf(now)?.state.waiting?.reason === 'ErrImageNeverPull');
        await setImage(fixtures.witnessImage);
        await benches.controlPlane.follow(await named(set, 'old-revision'));
        await fixtures.ready(pod);
      },
    },
    () => benches.worker,
  );

  // These restart a daemon, so they come last.
  it('names a pull that holds a deletion', async () => {
    const { fixtures, shared, named, follow } = benches.worker;
    await fixtures.start('/', ...'busybox nc -ll -p 5999 -e busybox sleep 120'.split(' '));
    const pod = await fixtures.pod(shared, 'pulling', { container: { image: 'localhost:5999/large:1' }, spec: brief });
    await named(pod, 'image-pull');
    await fixtures.kube.delete(pod);
    await follow(await named(pod, 'image-pull', 'does not interrupt'));
    await fixtures.gone(pod);
  });

  it('names the label for want of which a restarted kubelet refused a running pod', async () => {
    const { fixtures, shared, named } = benches.worker;
    const label = (value) =>
      fixtures.kube.patch(ref('Node', fixtures.node.name), { metadata: { labels: { [fixtures.id]: value } } });
    const options = {
      container: deafContainer,
      spec: { ...brief, nodeName: undefined, nodeSelector: { [fixtures.id]: 'yes' } },
    };
    fixtures.onClose(() => label(null));
    await label('yes');
    const pod = await fixtures.ready(await fixtures.pod(shared, 'choosy', options));
    await label(null);
    await fixtures.shell('systemctl restart "$1"', fixtures.layout.kubeletUnit);
    await fixtures.until(pod, 'to stop', (now) => statusOf(now)?.state.terminated);
    const text = await named(pod, 'rejected', `Give ${fixtures.node.name} the labels`);
    await label('yes');
    await benches.controlPlane.follow(text);
    await fixtures.ready(await fixtures.pod(shared, 'choosy', options));
  });
});
