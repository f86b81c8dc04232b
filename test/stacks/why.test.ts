// The cases of `why` that are slow by nature, or that disturb a whole node.
import { expect } from 'chai';
import { describe } from 'mocha';
import { ref } from '../../helpers/kube/objects.js';
import { notYet, waitFor } from '../../helpers/kube/wait.js';
import { type Bench, benchesOnTwoNodes, sideBySide } from '../cluster/why/asking.js';
import { deaf } from '../cluster/why/fixtures.js';

/** The shortest that the API server allows. */
const tokenSeconds = 600;

describe('why, where a case is slow or disturbs a node', () => {
  const benches = benchesOnTwoNodes();

  async function probeAfterRestart({ fixtures, shared, named }: Bench): Promise<void> {
    const startupProbe = { tcpSocket: { port: 81 }, periodSeconds: 5, failureThreshold: 1000 };
    const pod = await fixtures.pod(shared, 'unstarted', { container: { startupProbe } });
    await named(pod, 'not-ready', 'Startup probe failed');
    await fixtures.shell('systemctl restart "$1"', fixtures.layout.kubeletUnit!);
    const failures = { namespace: shared, fieldSelector: 'reason=Unhealthy' };
    // Each kubelet counts its failures in an event of its own.
    await waitFor({ what: 'the new kubelet to probe', limitMs: 60_000, everyMs: 1000 }, async () =>
      (await fixtures.kube.list('Event', failures)).length > 1 ? true : notYet('one event'),
    );
    await named(pod, 'not-ready', 'Startup probe failed');
    await fixtures.kube.delete(pod);
    await fixtures.gone(pod);
  }

  async function softEviction({ fixtures, shared, named, follow }: Bench): Promise<void> {
    // Under memory pressure a restarted kubelet rejects a pod that requests nothing.
    const container = { command: deaf, resources: { requests: { memory: '1Ki' } } };
    const pod = await fixtures.ready(
      await fixtures.pod(shared, 'pressed', { container, spec: { terminationGracePeriodSeconds: 120 } }),
    );
    const { kubeletRoot, kubeletUnit } = fixtures.layout;
    const reconfigure = (script: string, ...args: string[]) =>
      fixtures.shell(`cd "$1"; ${script}; systemctl restart "$2"`, kubeletRoot, kubeletUnit!, ...args);
    // No machine has this much, so there is pressure with nothing allocated.
    const thresholds = [
      'evictionSoft: { memory.available: 1Pi }',
      'evictionSoftGracePeriod: { memory.available: 10s }',
      'evictionMaxPodGracePeriod: 120',
    ];
    await reconfigure('cp config.yaml config.kept; echo "$3" >>config.yaml', thresholds.join('\n'));
    try {
      const evictions = { namespace: shared, fieldSelector: 'reason=Evicted' };
      await waitFor({ what: 'its turn to be evicted', limitMs: 300_000, everyMs: 1000 }, async () =>
        (await fixtures.kube.list('Event', evictions)).length > 0 ? true : notYet('no eviction'),
      );
      const text = await named(pod, 'evicted', 'KILL comes in');
      expect(text).to.include('is evicting it: The node was low on resource: memory');
      await named(ref('Node', fixtures.node.name), 'node-pressure', 'MemoryPressure');
      await follow(text, 'Also');
      await benches.controlPlane.follow(await named(pod, 'evicted', 'has failed'));
      await fixtures.gone(pod);
    } finally {
      await reconfigure('mv config.kept config.yaml');
    }
  }

  sideBySide(
    {
      async "names a probe that still fails after the kubelet's restart, and then an eviction for node pressure"() {
        await probeAfterRestart(benches.worker);
        await softEviction(benches.worker);
      },

      async "says that a draining pod's token has expired, once the API server refuses it"({
        fixtures,
        shared,
        named,
        follow,
      }) {
        const sources = [{ serviceAccountToken: { path: 'token', expirationSeconds: tokenSeconds } }];
        const pod = await fixtures.pod(shared, 'draining', {
          container: { command: deaf, volumeMounts: [{ name: 'identity', mountPath: '/identity' }] },
          spec: { terminationGracePeriodSeconds: 3000, volumes: [{ name: 'identity', projected: { sources } }] },
        });
        await fixtures.kube.delete(await fixtures.ready(pod));
        expect(await named(pod, 'grace-period')).to.not.include('expired');

        const file = `${fixtures.layout.kubeletRoot}/pods/${pod.metadata.uid}/volumes/kubernetes.io~projected/identity/token`;
        const review = async () => {
          const body = {
            apiVersion: 'authentication.k8s.io/v1',
            kind: 'TokenReview',
            spec: { token: await fixtures.shell('cat "$1"', file) },
          };
          const path = '/apis/authentication.k8s.io/v1/tokenreviews';
          return (await fixtures.kube.request<{ status: { error?: string } }>(path, { method: 'POST', body })).status
            .error;
        };
        const limitMs = (tokenSeconds + 120) * 1000;
        expect(
          await waitFor(
            { what: 'the token to be refused', limitMs, everyMs: 5000 },
            async () => (await review()) ?? notYet('a good token'),
          ),
        ).to.include('expired');

        await follow(await named(pod, 'grace-period', 'volume identity lasts 10 min'));
        await fixtures.gone(pod);
      },
    },
    () => benches.controlPlane,
  );
});
